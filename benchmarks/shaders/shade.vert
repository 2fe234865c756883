#version 400

uniform mat4 to_clip;

in vec3 position, normal, color;
out vec3 point, smooth_normal, albedo;
invariant gl_Position;

void main() {
    gl_Position = to_clip * vec4(position, 1.0);
    point = position;
    smooth_normal = normal;
    albedo = color;
}
