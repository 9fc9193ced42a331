#version 460
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(location = 0) in vec2 at;
layout(location = 0) out vec2 slope;

void main() { slope = vec2(fwidth(f16vec2(at))); }
