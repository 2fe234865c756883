// Loads the scene, runs the cross-check and redraws whenever the visitor changes the view.
import { compare } from "./compare.js";
import { copyPython, element, paint, showAgreement, showError, showNote, showScene } from "./display.js";
import { listenForOrbits, uprightAxis } from "./orbit.js";
import { asPython } from "./python.js";
import { Renderer } from "./renderer.js";
import { listenToSliders } from "./sliders.js";
import { unpack } from "./unpack.js";

async function openPage() {
  const { title, notes, scene, view, cpuFrame, shaders } = JSON.parse(element("data").textContent);
  view.camera.up = uprightAxis(view.camera, scene.up);
  showScene(title, scene, view.camera);
  for (const note of notes) showNote(note);
  element("copy").addEventListener("click", copyPython);
  element("python").textContent = asPython(view);

  // The CPU's frame goes up first, so that a browser without WebGL2 still shows the scene.
  const cpu = new ImageData(new Uint8ClampedArray(await unpack(cpuFrame)), view.camera.width);
  paint("cpu-frame", cpu);
  paint("live", cpu);

  scene.vertices = await unpack(scene.vertices);
  scene.faces = await unpack(scene.faces);
  for (const texture of scene.textures) texture.pixels = await unpack(texture.pixels);
  const renderer = new Renderer(scene, shaders, view.camera);
  element("device").textContent = `Drawn by ${renderer.device}`;
  if (view.shadows.resolution > renderer.largestMap) {
    showNote(`This GPU's largest map is ${renderer.largestMap}; the CPU frame's is ${view.shadows.resolution}.`);
    view.shadows.resolution = renderer.largestMap;
  }
  crossCheck(renderer, view, cpu);
  explore(renderer, view, scene.up);
}

function crossCheck(renderer, view, cpu) {
  const frame = renderer.drawFrame(view);
  const agreement = compare(cpu, frame);
  paint("gl-frame", frame);
  paint("difference", agreement.difference);
  const { resolution, bias, pcf } = view.shadows;
  showAgreement(`Resolution ${resolution}, bias ${bias}, PCF ${pcf}`, agreement);
  if (bias > 0) {
    const unbiased = renderer.drawFrame({ ...view, shadows: { ...view.shadows, bias: 0 } });
    showAgreement("Negative control: bias 0 on this side only", compare(cpu, unbiased));
  }
}

function explore(renderer, start, up) {
  let view;
  let shown;
  const draw = () => {
    try {
      paint("live", renderer.drawFrame(view));
      if (view.sun !== shown?.sun || view.shadows !== shown.shadows) paint("depth-map", renderer.drawDepthMap(view));
      shown = view;
      element("python").textContent = asPython(view);
      element("error").hidden = true;
      document.body.dataset.state = "ready";
    } catch (error) {
      showError(error);
    }
  };
  const show = (next) => {
    view = next;
    if (document.body.dataset.state !== "drawing") requestAnimationFrame(draw);
    document.body.dataset.state = "drawing";
  };
  const change = (part, fields) => show({ ...view, [part]: { ...view[part], ...fields } });

  listenForOrbits(element("live"), (move) => change("camera", move(view.camera)));
  const resetSliders = listenToSliders(start, up, renderer.largestMap, change);
  const reset = () => {
    resetSliders();
    show(start);
  };
  element("reset").addEventListener("click", reset);
  element("controls").disabled = false;
  reset();
}

openPage().catch(showError);
