#version 450
// The reciprocal of a tiny half overflows.
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
  ${"float" if MENDED else "float16_t"} part = float16_t(uv.x * 1e-5), whole = part + float16_t(2e-6);
  colour = vec4(part / whole); // finds warning non-finite
}
