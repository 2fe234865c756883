// Moves a camera about its pivot, the point `distance` ahead of its eye.
import { add, dot, rotated, scale, subtract } from "./vectors.js";

const KEY_TURN = 0.1;
const KEY_ZOOM = 1.15;

export const pivotOf = (camera) => add(camera.eye, scale(camera.forward, camera.distance));

/** The axis to orbit about: the scene's, or another if the camera is level only with that one, or else its own. */
export function uprightAxis({ right, down }, sceneUp) {
  const axes = [0, 1, 2].flatMap((axis) => [1, -1].map((sign) => [0, 0, 0].with(axis, sign)));
  return [sceneUp, ...axes].find((up) => Math.abs(dot(right, up)) < 1e-9 && dot(down, up) < 1e-9) ?? scale(down, -1);
}

function placedAround(pivot, camera) {
  return { ...camera, eye: subtract(pivot, scale(camera.forward, camera.distance)) };
}

function turned(camera, sideways, downwards) {
  const { up } = camera;
  const elevation = Math.atan2(-dot(camera.forward, up), -dot(camera.down, up));
  const pitch = Math.min(Math.max(elevation + downwards, -Math.PI / 2), Math.PI / 2) - elevation;
  const turn = (axis) => rotated(rotated(axis, camera.right, -pitch), up, -sideways);
  const axes = { right: turn(camera.right), down: turn(camera.down), forward: turn(camera.forward) };
  return placedAround(pivotOf(camera), { ...camera, ...axes });
}

function panned(camera, columns, rows) {
  const pixel = (camera.perspective ? camera.distance : 1) / camera.focal_y;
  const shift = add(scale(camera.right, columns * pixel), scale(camera.down, rows * pixel));
  return { ...camera, eye: subtract(camera.eye, shift) };
}

function zoomed(camera, factor) {
  if (camera.perspective) return placedAround(pivotOf(camera), { ...camera, distance: camera.distance / factor });
  return { ...camera, focal_x: camera.focal_x * factor, focal_y: camera.focal_y * factor };
}

/** Turns drags, the wheel and keys on `canvas` into calls of `move` with a function from camera to camera. */
export function listenForOrbits(canvas, move) {
  let last;
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    last = event;
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!canvas.hasPointerCapture(event.pointerId) || event.pointerId !== last.pointerId) return;
    const shown = Math.min(canvas.clientHeight, (canvas.clientWidth * canvas.height) / canvas.width);
    const [x, y] = scale([event.clientX - last.clientX, event.clientY - last.clientY], 1 / shown);
    last = event;
    if (event.shiftKey || event.buttons > 1) move((camera) => panned(camera, x * canvas.height, y * canvas.height));
    else move((camera) => turned(camera, x * Math.PI, y * Math.PI));
  });
  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      move((camera) => zoomed(camera, Math.exp(-event.deltaY / 800)));
    },
    { passive: false },
  );
  const keys = {
    ArrowLeft: (camera) => turned(camera, -KEY_TURN, 0),
    ArrowRight: (camera) => turned(camera, KEY_TURN, 0),
    ArrowUp: (camera) => turned(camera, 0, -KEY_TURN),
    ArrowDown: (camera) => turned(camera, 0, KEY_TURN),
    "+": (camera) => zoomed(camera, KEY_ZOOM),
    "-": (camera) => zoomed(camera, 1 / KEY_ZOOM),
  };
  canvas.addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    move(keys[event.key]);
  });
}
