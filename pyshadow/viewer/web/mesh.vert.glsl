#version 300 es
// Both passes. Row 0 of every target is the top of its picture, as on the CPU.

uniform mat3x4 toTarget; // pixel column and row, both times w, and w
uniform mat3x4 toMap;    // texel column and row, and Q16 depth
uniform mat3x4 toOffset; // from the camera's origin, in scene units
uniform mat2x3 mapSteps;  // the change in the map per column and per row, at a w of 1
uniform mat3 toNormal;
uniform vec2 targetSize;
uniform float leastW;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 cornerColor;
layout(location = 3) in vec2 cornerUv;

out vec3 inTarget;
out vec3 snapped;
out vec3 inMap;
out vec3 offset;
out vec4 shadingNormal; // w is the weight of corners that have none
out vec3 tint;
out vec2 uv;

void main() {
    vec4 local = vec4(position, 1);
    snapped = inTarget = local * toTarget;
    float w = inTarget.z;
    if (w > leastW) // to Q6, so that the GPU fills the same triangles as the CPU
        snapped.xy = roundEven(inTarget.xy / w * 64.0) / 64.0 * w;
    gl_Position = vec4(snapped.xy * 2.0 / targetSize - w, w - 2.0 * leastW, w);

    inMap = local * toMap + mapSteps * (snapped.xy - inTarget.xy);
    offset = local * toOffset;
    shadingNormal = vec4(normal * toNormal, normal == vec3(0));
    tint = cornerColor;
    uv = vec2(cornerUv.x, 1.0 - cornerUv.y);
}
