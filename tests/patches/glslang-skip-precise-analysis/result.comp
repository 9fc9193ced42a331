#version 450
layout(binding = 0) buffer Out { float dst; };
layout(binding = 1) buffer In { float v[]; };
precise float product(float a, float b) { return a * b; }
void main() { dst = product(v[1], v[2]) + v[3]; }
