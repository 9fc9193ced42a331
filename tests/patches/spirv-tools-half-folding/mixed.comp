#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };

void main() {
  f16vec2 low = f16vec2(2.0hf, 4.0hf);
  v[0] = int(mix(low, f16vec2(16.0hf), f16vec2(0.5hf)).y + mix(low, f16vec2(8.0hf), f16vec2(0.25hf)).y);
}
