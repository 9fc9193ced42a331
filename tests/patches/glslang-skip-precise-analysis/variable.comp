#version 450
layout(binding = 0) buffer Out { float dst; };
layout(binding = 1) buffer In { float v[]; };
void main() {
  float product = v[1] * v[2];
  precise float sum = product + v[3];
  dst = sum - v[4];
}
