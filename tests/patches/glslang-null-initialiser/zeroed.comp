#version 450
#extension GL_EXT_null_initializer : require
layout(binding = 0) buffer Out { int dst[]; };
struct Tally { float weight; uvec2 counts[2]; bool seen; };
const Tally NOTHING[2] = {};
void main() {
  for (int i = 0; i < 2; i++) {
    int sum = {};
    Tally tally = {};
    sum += 3;
    tally.counts[1].y += 4;
    dst[i] = sum + int(tally.counts[1].y);
  }
  const int zero = {};
  dst[2] = zero + 1 + int(NOTHING[1].weight + 2.0) + int(NOTHING[1].counts[1].x == 0u);
}
