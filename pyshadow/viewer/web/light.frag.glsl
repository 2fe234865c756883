// The light pass. A 16-bit depth buffer holds the Q16 map itself: nearer casters clamp to 0, and 65535 is empty.

void main() {
    float depth = AT_CENTRE(inMap.z, snapped);
    if (isHole(AT_CENTRE(uv, inTarget)))
        discard;
    gl_FragDepth = clamp(roundEven(depth) / 65535.0, 0.0, 1.0);
}
