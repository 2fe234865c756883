/** The bytes that `pack` in packing.py was given. */
export async function unpack({ stride, base64 }) {
  const text = atob(base64);
  const deflated = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) deflated[index] = text.charCodeAt(index);
  const inflating = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate"));
  const steps = new Uint8Array(await new Response(inflating).arrayBuffer());

  const bytes = new Uint8Array(steps.length);
  for (let column = 0, read = 0; column < stride; column++) {
    for (let write = column, sum = 0; write < bytes.length; write += stride) {
      sum = (sum + steps[read++]) & 255;
      bytes[write] = sum;
    }
  }
  return bytes;
}
