#version 450
layout(location = 0) in vec3 position;
layout(location = 0) out vec2 uv;
layout(binding = 0) uniform Camera { mat4 view; } camera;
void main() {
  uv = position.xy;
  gl_Position = camera.view * vec4(position, 1);
}
