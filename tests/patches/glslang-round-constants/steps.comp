#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer Out { int dst[]; };
const float TENTH = 0.1;
void main() {
  dst[0] = int(16777216.0 + 1.0 + 1.0 == 16777216.0);
  dst[1] = int(double(TENTH) == 0.100000001490116119384765625lf);
  dst[2] = int(double(1.0 / 3.0) == 0.3333333432674407958984375lf);
  dst[3] = int(double(sqrt(2.0)) == 1.41421353816986083984375lf);
  dst[4] = int(double(dot(vec2(16777216.0, 1.0), vec2(1.0))) == 16777216.0lf);
  dst[5] = int(int(float(16777217)) == 16777216);
  dst[6] = int(isinf(1e38 * 10.0 / 10.0));
  dst[7] = int(float(1e-46lf) == 0.0);
  dst[8] = int(float(0.3hf) == 0.300048828125);
  dst[9] = int(float(2048.0hf + 1.0hf) == 2048.0);
  dst[10] = int(float(2050.0hf + 1.0hf) == 2052.0);
  dst[11] = int(float(float16_t(4e-8)) == exp2(-24.0));
  dst[12] = int(float(float16_t(65519.0)) == 65504.0);
  dst[13] = int(isinf(float(float16_t(65520.0))));
  dst[14] = int(int64_t(float(0x4000004000000001l)) == 0x4000008000000000l);
  dst[15] = int(floatBitsToUint(7.038531e-26) == 0x15ae43fdu);
}
