#version 450
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
layout(constant_id = 0) const int SPECIAL = 4;
layout(binding = 0) buffer Out {
  float16_t halves[9];
  f16vec2 half_pairs[3];
  int16_t shorts[4];
  uint16_t unsigned_shorts[3];
  i16vec2 short_pairs[2];
  int8_t bytes[2];
  uint8_t unsigned_bytes[3];
};
layout(binding = 1) buffer In { int whole; float real; int16_t s16; int8_t s8; uint8_t u8; };
void main() {
  halves[0] = float16_t(3);
  halves[1] = float16_t(0);
  halves[2] = float16_t(-7);
  halves[3] = float16_t(9u);
  halves[4] = float16_t(true);
  halves[5] = float16_t(whole);
  halves[6] = float16_t(whole > 0);
  halves[7] = float16_t(SPECIAL);
  halves[8] = float16_t(s8);
  half_pairs[0] = f16vec2(ivec2(2, 5));
  half_pairs[1] = f16vec2(ivec2(whole, 5));
  half_pairs[2] = f16vec2(whole);
  shorts[0] = int16_t(-2.75);
  shorts[1] = int16_t(real);
  shorts[2] = int16_t(u8);
  shorts[3] = int16_t(s8);
  unsigned_shorts[0] = uint16_t(300.0);
  unsigned_shorts[1] = uint16_t(s8);
  unsigned_shorts[2] = uint16_t(s16);
  short_pairs[0] = i16vec2(vec2(1.5, -3.0));
  short_pairs[1] = i16vec2(uvec3(whole, 7, 8));
  bytes[0] = int8_t(-5.0);
  bytes[1] = int8_t(u8);
  unsigned_bytes[0] = uint8_t(true);
  unsigned_bytes[1] = uint8_t(whole);
  unsigned_bytes[2] = uint8_t(real);
}
