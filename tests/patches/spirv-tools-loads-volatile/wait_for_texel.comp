#version 460
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };
layout(binding = 1, r32i) volatile uniform iimage1D flag;

void main() {
  while (imageLoad(flag, 0).x == 0) {}
  v[0] = 1;
}
