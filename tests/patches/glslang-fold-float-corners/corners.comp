#version 450
layout(binding = 0) buffer Out { int dst[]; };
const float NAN = 0.0 / 0.0;
const vec2 PAIR = vec2(NAN, 1.0);
void main() {
  dst[0] = int(2.0 / -0.0 < 0.0);
  dst[1] = int(-2.0 / -0.0 > 0.0);
  dst[2] = int(-2.0 / 0.0 < 0.0);
  dst[3] = int(round(9007199254740991.0lf) == 9007199254740991.0lf);
  dst[4] = int(round(0.49999999999999994lf) == 0.0lf);
  dst[5] = int(round(vec3(1.5, -1.75, 2.25)) == vec3(2.0, -2.0, 2.0));
  dst[6] = int(roundEven(4503599627370499.0lf) == 4503599627370499.0lf);
  dst[7] = int(roundEven(vec3(2.5, 3.5, -2.5)) == vec3(2.0, 4.0, -2.0));
  dst[8] = int(floatBitsToInt(roundEven(0.125)) == 0);
  dst[9] = int(!(NAN <= 1.0 || NAN >= 1.0));
  dst[10] = int(NAN != NAN && !(PAIR == PAIR));
  dst[11] = int(lessThanEqual(PAIR, vec2(1.0)) == bvec2(false, true));
  dst[12] = int(greaterThanEqual(PAIR, vec2(1.0)) == bvec2(false, true));
}
