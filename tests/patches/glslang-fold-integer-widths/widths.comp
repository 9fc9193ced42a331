#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer Out { int dst[]; };
void main() {
  dst[0] = int(abs(int8_t(-7)) == 7);
  dst[1] = int(abs(-300s) == 300);
  dst[2] = int(abs(-0x100000001l) == 0x100000001l);
  dst[3] = int(abs(ivec2(-4, 4)) == ivec2(4));
  dst[4] = int(sign(i8vec3(-7, 0, 7)) == i8vec3(-1, 0, 1));
  dst[5] = int(sign(-300s) == -1);
  dst[6] = int(sign(i64vec2(1l << 40, 1l << 31)) == i64vec2(1));
  dst[7] = int(0x500000009ul % 0x200000000ul == 0x100000009ul);
  dst[8] = int(0x500000009l % 0x100000000l == 9l);
  dst[9] = int((1l << 63) % -1l == 0l);
  dst[10] = int(300s % 7s == 6);
  dst[11] = int(uint8_t(200) % uint8_t(255) == 200u);
}
