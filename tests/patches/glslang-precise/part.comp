#version 450
layout(binding = 0) buffer Out { float dst; };
layout(binding = 1) buffer In { float v[]; };
struct Pair { float first; float second; };
void main() {
  precise float swizzled = (vec2(v[1], v[2]) * v[3]).y;
  float product = v[4] * v[5];
  precise float member = Pair(product, 1.0).first;
  dst = swizzled + member;
}
