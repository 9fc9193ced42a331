#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };

void main() {
  float16_t area = 9.0hf, side = 2.0hf;
  int16_t a = 5s, b = 8s, least = 1s;
  if (v[0] != 0) {
    side = sqrt(area);
    least = min(a, b);
  }
  v[0] = int(side);
  v[1] = least;
}
