#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer Out { int dst[]; };
layout(constant_id = 2) const uint BIG = 0;
void main() {
  dst[0] = int(uint64_t(BIG) == 0xfffffffeul);
  dst[1] = int(int64_t(BIG) == 0xfffffffel);
  dst[2] = int(uint16_t(BIG) == 0xfffeus);
  dst[3] = int(uint(uint8_t(BIG)) == 0xfeu);
  dst[4] = int(u64vec2(uvec2(BIG, 1)) == u64vec2(0xfffffffeul, 1));
}
