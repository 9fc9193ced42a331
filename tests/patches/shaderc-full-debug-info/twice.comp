#version 450
layout(binding = 0) buffer Out { int dst[]; };
void main() {
  int doubled = dst[0] * 2;
  dst[1] = doubled;
}
