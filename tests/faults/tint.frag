#version 450
// The colour is set on one side of the picture only.
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
  vec3 tint${" = vec3(0.0)" if MENDED else ""};
  if (uv.x < 0.5) tint = vec3(1.0);
  colour = vec4(tint, 1.0); // finds warning undefined-value
}
