// Puts pictures and text on the page. Whatever comes from the scene goes in as text, never as markup.

const MOST_MESHES_LISTED = 200;

export const element = (id) => document.getElementById(id);
const grouped = (number) => number.toLocaleString("en");
const counted = (count, one, many) => `${grouped(count)} ${count === 1 ? one : many}`;
const triangles = (count) => counted(count, "triangle", "triangles");

function appendText(parent, tag, text) {
  parent.appendChild(document.createElement(tag)).textContent = text;
}

export function paint(id, { data, width, height }) {
  const opaque = data.slice();
  for (let alpha = 3; alpha < opaque.length; alpha += 4) opaque[alpha] = 255;
  const canvas = element(id);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.getContext("2d").putImageData(new ImageData(opaque, width, height), 0, 0);
}

export function showScene(title, { meshes }, { width, height }) {
  document.title = title;
  element("title").textContent = title;
  const total = meshes.reduce((sum, mesh) => sum + mesh.faceCount, 0);
  element("summary").textContent =
    `${counted(meshes.length, "mesh", "meshes")} · ${triangles(total)} · ${width} × ${height} pixels`;
  for (const { name, faceCount } of meshes.slice(0, MOST_MESHES_LISTED)) {
    appendText(element("meshes"), "li", name ? `${name}: ${triangles(faceCount)}` : triangles(faceCount));
  }
  const unlisted = meshes.length - MOST_MESHES_LISTED;
  if (unlisted > 0) appendText(element("meshes").parentNode, "p", `and ${grouped(unlisted)} more`);
}

export function showNote(text) {
  element("differences").hidden = false;
  appendText(element("notes"), "li", text);
}

export function showAgreement(label, { coverage, pixels, largest, mae, psnr }) {
  const row = element("agreement").insertRow();
  appendText(row, "th", label);
  const decibels = Number.isFinite(psnr) ? psnr.toFixed(2) : "∞";
  for (const figure of [`${grouped(coverage)} of ${grouped(pixels)}`, largest, mae.toFixed(4), `${decibels} dB`]) {
    appendText(row, "td", figure);
  }
}

export function showError(error) {
  element("error").textContent = `Cannot draw the scene: ${error.message}.`;
  element("error").hidden = false;
  document.body.dataset.state = "failed";
}

/** Copies by selection, because navigator.clipboard is refused in many notebooks. */
export function copyPython() {
  const button = element("copy");
  getSelection().selectAllChildren(element("python"));
  button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
  setTimeout(() => {
    button.textContent = "Copy as Python";
  }, 2000);
}
