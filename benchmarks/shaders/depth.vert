#version 400

uniform mat4 to_clip;

in vec3 position;
invariant gl_Position;

void main() {
    gl_Position = to_clip * vec4(position, 1.0);
}
