#version 450
// Brings a bright image into the range of a display.

layout(set = 0, binding = 0) uniform sampler2D scene;
layout(push_constant) uniform Arguments {
  float exposure;
};

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
  const vec3 X = abs(texture(scene, uv).rgb * exposure);
  colour = vec4(${CURVE}, 1.0);
}
