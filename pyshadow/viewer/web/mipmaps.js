/** An RGBA image and its halvings. Unlike generateMipmap, it weights by alpha, so that holes do not tint their rims. */
export function mipChain(image) {
  return image.width * image.height === 1 ? [image] : [image, ...mipChain(halved(image))];
}

function halved(larger) {
  const [width, height] = [larger.width, larger.height].map((side) => Math.max(side >> 1, 1));
  const from = larger.pixels;
  const pixels = new Uint8ClampedArray(4 * width * height);
  const across = larger.width > 1 ? 4 : 0;
  const down = larger.height > 1 ? 4 * larger.width : 0;
  for (let row = 0, write = 0; row < height; row++) {
    for (let column = 0, a = 2 * row * down; column < width; column++, a += 2 * across) {
      const [b, c, d] = [a + across, a + down, a + down + across];
      const [wa, wb, wc, wd] = [from[a + 3] + 1, from[b + 3] + 1, from[c + 3] + 1, from[d + 3] + 1];
      const total = wa + wb + wc + wd;
      for (let i = 0; i < 3; i++) {
        pixels[write++] = (from[a + i] * wa + from[b + i] * wb + from[c + i] * wc + from[d + i] * wd) / total;
      }
      pixels[write++] = total / 4 - 1;
    }
  }
  return { width, height, pixels };
}
