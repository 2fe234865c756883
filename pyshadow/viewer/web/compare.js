const AMPLIFICATION = 16;
const MAGENTA = [255, 0, 255];

/** Holds two pictures, whose alpha is coverage, against each other. MAE and PSNR are over all red, green and blue bytes. */
export function compare(first, second) {
  const difference = new ImageData(first.width, first.height);
  const [a, b, gaps] = [first.data, second.data, difference.data];
  let [coverage, largest, sum, squares] = [0, 0, 0, 0];
  for (let pixel = 0; pixel < a.length; pixel += 4) {
    for (let at = pixel; at < pixel + 3; at++) {
      const gap = Math.abs(a[at] - b[at]);
      largest = Math.max(largest, gap);
      sum += gap;
      squares += gap * gap;
      gaps[at] = gap * AMPLIFICATION;
    }
    if (a[pixel + 3] !== b[pixel + 3]) {
      coverage++;
      gaps.set(MAGENTA, pixel);
    }
  }
  const pixels = a.length / 4;
  const psnr = 10 * Math.log10((255 ** 2 * 3 * pixels) / squares);
  return { difference, pixels, coverage, largest, mae: sum / (3 * pixels), psnr };
}
