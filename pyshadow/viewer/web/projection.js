// From scene units to pixels and to texels, as in csrc/projection.c and csrc/fit.c.
import { add, after, cross, dot, norm, normalised, scale, subtract } from "./vectors.js";

// Shares of the scene's size. The CPU's near plane is closer, but the GPU clips in single precision.
const LEAST_NEAR = 2 ** -18;
const FIT_PADDING = [2 ** -20, 2 ** -20, 2 ** -8];

const inSceneUnits = (scene, point) => scale(subtract(point, scene.centre), scene.unit);

/** The camera pass's affine `maps`, which start from scene units, and its other uniforms. */
export function cameraProjection(scene, camera, toMap) {
  const { perspective, forward } = camera;
  const eye = inSceneUnits(scene, camera.eye);
  const skipped = perspective ? 0 : -dot(forward, eye); // a parallel view measures depth from the scene's centre
  const origin = add(eye, scale(forward, skipped));
  const zoom = perspective ? 1 : 1 / scene.unit;
  const [x, y, z] = [camera.right, camera.down, forward].map((axis) => [...axis, -dot(axis, origin)]);
  const lens = [
    [camera.focal_x * zoom, camera.skew * zoom, camera.centre_x, 0],
    [0, camera.focal_y * zoom, camera.centre_y, 0],
    [0, 0, 1, 0],
  ];
  const leastW = perspective ? LEAST_NEAR * (norm(eye) + 1) : 0.5;
  const near = camera.near * scene.unit - skipped;
  const far = (camera.far ?? Number.POSITIVE_INFINITY) * scene.unit - skipped;
  const depthRange = [perspective ? Math.max(near, leastW) : near, far];
  const perColumn = scale(camera.right, 1 / lens[0][0]);
  const perRow = scale(subtract(camera.down, scale(perColumn, lens[0][1])), 1 / lens[1][1]);
  const mapSteps = [perColumn, perRow].map((step) => toMap.map((form) => dot(form, step)));
  const toTarget = after(lens, [x, y, perspective ? z : [0, 0, 0, 1]]);
  const toOffset = origin.map((value, axis) => [0, 0, 0, -value].with(axis, 1));
  return { maps: { toTarget, toOffset, toMap }, uniforms: { perspective, forward, leastW, depthRange, mapSteps } };
}

/** From scene units to texel column, texel row and Q16 depth. */
export function mapProjection(scene, toLight, { resolution, box }) {
  const forward = scale(normalised(toLight), -1);
  const right = normalised(cross(forward, Math.abs(forward[1]) < 0.999 ? [0, 1, 0] : [0, 0, -1]));
  const axes = [right, cross(forward, right), forward];
  const margin = box ? 0 : 1;
  const ranges = box ? boxRanges(scene, axes, box) : sceneRanges(scene, axes);
  return ranges.map(([low, high], index) => {
    const [start, span] = index < 2 ? [margin, resolution - 2 * margin] : [0, 65536];
    const gain = span / (high - low);
    return [...scale(axes[index], gain), start - low * gain];
  });
}

function boxRanges(scene, axes, { centre, half, near, far }) {
  return axes.map((axis, index) => {
    const middle = dot(axis, inSceneUnits(scene, centre));
    return (index < 2 ? [-half, half] : [near, far]).map((end) => middle + end * scene.unit);
  });
}

function sceneRanges(scene, axes) {
  const floats = new Float32Array(scene.vertices.buffer);
  const step = scene.vertexBytes / floats.BYTES_PER_ELEMENT;
  return axes.map((axis, index) => {
    let low = Number.POSITIVE_INFINITY;
    let high = -low;
    for (const { placement, firstVertex, vertexCount } of scene.meshes) {
      const [[a, b, c, d]] = after([[...axis, 0]], placement);
      for (let at = firstVertex * step; at < (firstVertex + vertexCount) * step; at += step) {
        const along = a * floats[at] + b * floats[at + 1] + c * floats[at + 2] + d;
        low = Math.min(low, along);
        high = Math.max(high, along);
      }
    }
    return low <= high ? [low - FIT_PADDING[index], high + FIT_PADDING[index]] : [-1, 1];
  });
}
