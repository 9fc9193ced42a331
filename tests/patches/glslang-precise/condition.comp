#version 450
layout(binding = 0) buffer Out { float dst; };
layout(binding = 1) buffer In { float v[]; };
struct Pair { float first; float second; };
void main() {
  Pair best = Pair(v[1], v[2]), other = Pair(v[3] * v[4], v[5] - v[6]);
  best = best.first > 0.0 ? other : best;
  precise float result = best.first;
  dst = result;
}
