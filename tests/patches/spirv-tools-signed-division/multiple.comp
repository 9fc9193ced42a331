#version 460
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };

void main() {
  int twelve = 12, minus_four = -4;
  v[0] = twelve % minus_four;
}
