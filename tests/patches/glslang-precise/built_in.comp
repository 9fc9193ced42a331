#version 450
layout(binding = 0) buffer Out { float dst; };
layout(binding = 1) buffer In { float v[]; };
void main() {
  precise float fused = fma(v[1], v[2], v[3]);
  precise mat2 outer = outerProduct(vec2(v[4], v[5]), vec2(v[6], v[7]));
  dst = fused + outer[1][0];
}
