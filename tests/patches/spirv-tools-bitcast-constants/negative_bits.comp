#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };

void main() {
  int16_t bits = -16384s;
  v[0] = int(int16BitsToFloat16(bits) * float16_t(v[0]));
}
