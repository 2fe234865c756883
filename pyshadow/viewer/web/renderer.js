// The two passes. A `view` is {camera, sun, shadows}; pictures come back as ImageData whose alpha is coverage.
import { bindTexture, imageTexture, Program, Target } from "./gl.js";
import { cameraProjection, mapProjection } from "./projection.js";
import { after, cross, dot, normalised, scale } from "./vectors.js";

const MAP_UNIT = 0;
const IMAGE_UNIT = 1;
const PREVIEW_SIZE = 512;
const WHITE_IMAGE = { width: 1, height: 1, wrap: "repeat", pixels: new Uint8Array(4).fill(255) };

export class Renderer {
  constructor(scene, shaders, { width, height }) {
    const gl = document.createElement("canvas").getContext("webgl2", { antialias: false, depth: false });
    if (!gl) throw new Error("this browser has no WebGL2");
    Object.assign(this, { gl, scene });
    this.largestMap = gl.getParameter(gl.MAX_TEXTURE_SIZE);
    this.device = gl.getParameter(gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER);
    this.lightProgram = new Program(gl, shaders["mesh.vert"], shaders.fragment + shaders["light.frag"]);
    this.cameraProgram = new Program(gl, shaders["mesh.vert"], shaders.fragment + shaders["camera.frag"]);
    this.previewProgram = new Program(gl, shaders["preview.vert"], shaders["preview.frag"]);
    this.frame = new Target(gl, width, height, { color: gl.RGBA8, depth: gl.DEPTH_COMPONENT32F });
    this.preview = new Target(gl, PREVIEW_SIZE, PREVIEW_SIZE, { color: gl.RGBA8 });
    this.geometry = uploadGeometry(gl, scene);
    const images = [WHITE_IMAGE, ...scene.textures].map((image) => imageTexture(gl, image));
    this.meshes = scene.meshes.map((mesh) => ({
      ...mesh,
      ...orientation(mesh.placement),
      image: images[(mesh.texture ?? -1) + 1],
    }));
    gl.enable(gl.DEPTH_TEST);
    gl.disable(gl.DITHER);
  }

  drawFrame(view) {
    const { gl, scene } = this;
    const { sun, shadows } = view;
    this.#updateMap(view);
    const { maps, uniforms } = cameraProjection(scene, view.camera, this.toMap);
    this.frame.bind();
    gl.clearColor(...scale(scene.background, 1 / 255), 0);
    gl.clearDepth(0); // depth runs backwards, where floats are finest
    gl.depthFunc(gl.GREATER);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    bindTexture(gl, MAP_UNIT, this.map.textures.depth);
    this.#drawMeshes(this.cameraProgram, this.frame, this.meshes, "none", maps, {
      ...uniforms,
      map: MAP_UNIT,
      bias: shadows.bias,
      pcf: shadows.pcf,
      strength: Math.round(shadows.strength * 65536),
      toLight: normalised(sun.toLight),
      brightness: sun.brightness,
      ambient: scene.ambient,
    });
    return this.frame.read();
  }

  drawDepthMap(view) {
    const { gl } = this;
    this.#updateMap(view);
    this.preview.bind();
    this.previewProgram.use();
    this.previewProgram.set({ map: MAP_UNIT });
    bindTexture(gl, MAP_UNIT, this.map.textures.depth);
    gl.bindVertexArray(null);
    gl.disable(gl.CULL_FACE);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    return this.preview.read();
  }

  /** Runs the light pass, unless the map is already the one that `view` needs. */
  #updateMap({ sun, shadows }) {
    const { gl } = this;
    const { resolution } = shadows;
    const key = [...sun.toLight, resolution].join();
    if (key === this.mapKey) return;
    if (this.map?.width !== resolution) {
      this.map?.release();
      this.map = this.mapKey = null; // in case the new one does not fit
      this.map = new Target(gl, resolution, resolution, { depth: gl.DEPTH_COMPONENT16 });
    }
    this.toMap = mapProjection(this.scene, sun.toLight, shadows);
    this.map.bind();
    gl.clearDepth(1);
    gl.depthFunc(gl.LESS);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    const maps = { toTarget: this.toMap.with(2, [0, 0, 0, 1]), toMap: this.toMap };
    const casters = this.meshes.filter((mesh) => mesh.castShadow);
    this.#drawMeshes(this.lightProgram, this.map, casters, shadows.cull, maps, { leastW: 0.5 });
    this.mapKey = key;
  }

  #drawMeshes(program, target, meshes, cull, maps, uniforms) {
    const { gl } = this;
    program.use();
    program.set({ ...uniforms, image: IMAGE_UNIT, targetSize: [target.width, target.height] });
    gl.bindVertexArray(this.geometry);
    gl.cullFace(cull === "front" ? gl.FRONT : gl.BACK);
    for (const mesh of meshes) {
      if (cull === "none" && mesh.twoSided) gl.disable(gl.CULL_FACE);
      else gl.enable(gl.CULL_FACE);
      gl.frontFace(mesh.mirrored ? gl.CCW : gl.CW); // rows run down, which reverses the winding
      bindTexture(gl, IMAGE_UNIT, mesh.image);
      program.set({ ...mesh.material, toNormal: mesh.toNormal });
      for (const name in maps) program.set({ [name]: after(maps[name], mesh.placement) });
      gl.drawElements(gl.TRIANGLES, 3 * mesh.faceCount, gl.UNSIGNED_INT, 12 * mesh.firstFace);
    }
  }
}

function orientation([x, y, z]) {
  const cofactors = [cross(y, z), cross(z, x), cross(x, y)];
  const largest = Math.max(...cofactors.flat().map(Math.abs));
  return { mirrored: dot(x, cofactors[0]) < 0, toNormal: cofactors.map((row) => scale(row, 1 / largest)) };
}

function uploadGeometry(gl, { vertices, faces, vertexBytes, attributes }) {
  const geometry = gl.createVertexArray();
  gl.bindVertexArray(geometry);
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ARRAY_BUFFER, vertices, gl.STATIC_DRAW);
  gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, faces, gl.STATIC_DRAW);
  const types = { float32: gl.FLOAT, int16: gl.SHORT, uint8: gl.UNSIGNED_BYTE };
  attributes.forEach(({ size, type, offset }, location) => {
    gl.enableVertexAttribArray(location);
    gl.vertexAttribPointer(location, size, types[type], type !== "float32", vertexBytes, offset);
  });
  return geometry;
}
