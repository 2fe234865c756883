// The sliders for the sun and the map.
import { add, cross, degrees, dot, normalised, radians, scale } from "./vectors.js";

const EAST = [1, 0, 0];
const LARGEST_OFFERED_MAP = 8192;

const series = (count, term) => Array.from({ length: count }, (_, index) => term(index));

/**
 * Calls `change` with the part of a view ("sun" or "shadows") that a slider moves, and its new fields.
 * Returns a function that puts every slider back where `start` has it.
 */
export function listenToSliders(start, up, largestMap, change) {
  const stops = {
    bias: [0, ...series(65, (index) => Math.round(2 ** (index / 4)))],
    resolution: series(11, (index) => 16 << index).filter((size) => size <= Math.min(largestMap, LARGEST_OFFERED_MAP)),
    pcf: series(8, (index) => 2 * index + 1),
  };
  const resets = Object.keys(stops).map((name) => {
    const values = [...new Set([...stops[name], start.shadows[name]])].sort((a, b) => a - b);
    const input = document.getElementById(name);
    input.max = values.length - 1;
    const describe = (index) => (name === "bias" ? values[index] : `${values[index]} × ${values[index]}`);
    return bindSlider(input, values.indexOf(start.shadows[name]), describe, (index) =>
      change("shadows", { [name]: values[index] }),
    );
  });

  const south = cross(EAST, up);
  const [east, front, height] = [EAST, south, up].map((axis) => dot(axis, normalised(start.sun.toLight)));
  const first = { azimuth: Math.atan2(east, front), elevation: Math.atan2(height, Math.hypot(east, front)) };
  const angles = { ...first };
  for (const name in first) {
    const turnSun = (angle) => {
      angles[name] = radians(angle);
      const level = add(scale(EAST, Math.sin(angles.azimuth)), scale(south, Math.cos(angles.azimuth)));
      const toLight = add(scale(level, Math.cos(angles.elevation)), scale(up, Math.sin(angles.elevation)));
      change("sun", { toLight: toLight.map((value) => Number(value.toFixed(4))) });
    };
    resets.push(bindSlider(document.getElementById(name), degrees(first[name]), (angle) => `${angle}°`, turnSun));
  }

  return () => {
    Object.assign(angles, first);
    for (const reset of resets) reset();
  };
}

function bindSlider(input, start, describe, moved) {
  const label = () => {
    input.previousElementSibling.value = describe(input.valueAsNumber);
    input.setAttribute("aria-valuetext", describe(input.valueAsNumber));
  };
  input.addEventListener("input", () => {
    label();
    moved(input.valueAsNumber);
  });
  return () => {
    input.value = start;
    label();
  };
}
