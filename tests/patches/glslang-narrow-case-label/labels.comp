#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer Out { int dst[]; };
int kind(int value) {
  switch (value) {
    case int8_t(-2): return 1;
    case -3s: return 2;
    default: return 0;
  }
}
void main() {
  for (int i = 0; i < 4; i++) dst[i] = kind(dst[i]);
}
