#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };

void main() {
  float16_t minus_one = -1.0hf;
  v[0] = int(-float16_t(v[0]) / minus_one);
}
