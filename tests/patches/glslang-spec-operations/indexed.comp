#version 450
layout(binding = 0) buffer Out { int dst[]; };
layout(constant_id = 0) const int N = 0;
layout(constant_id = 1) const bool ON = false;
const int PRIMES[3] = int[](2, 3, 5);
const ivec3 STEPS = ivec3(1, 4, 9);
const vec2 CORNERS[3][2] = {{vec2(0), vec2(1)}, {vec2(2), vec2(3)}, {vec2(4), vec2(5, 6)}};
const int STEP = STEPS[N];
const vec2 CORNER = CORNERS[N][N - 1];
shared int cells[PRIMES[N]];
int step() { return STEP; }
void main() {
  dst[0] = int(PRIMES[N] + 1 == 6);
  dst[1] = int(uint(STEPS.zyx[N]) == 1u);
  dst[2] = int(STEP == 9 && step() == 9);
  dst[3] = int(CORNER == vec2(5, 6));
  dst[4] = int(cells.length() == 5);
}
