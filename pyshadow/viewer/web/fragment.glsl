#version 300 es
// The start of both passes' fragment shaders.
precision highp float;
precision highp int;

uniform highp sampler2D image;
uniform float holeAlpha;

in vec3 inTarget;
in vec3 snapped;
in vec3 inMap;
in vec2 uv;

// A GPU interpolates between corners on its own grid. The CPU takes depth from the `snapped` triangle and the rest from
// the true one, `inTarget`. This steps a value to the pixel's centre in either.
#define AT_CENTRE(value, triangle) (value + dFdx(value) * miss(triangle).x + dFdy(value) * miss(triangle).y)
vec2 miss(vec3 triangle) { return gl_FragCoord.xy - triangle.xy / triangle.z; }

// Holes are cut from the full-size image, so that both passes find the same ones.
bool isHole(vec2 inImage) { return textureLod(image, inImage, 0.0).a < holeAlpha; }
