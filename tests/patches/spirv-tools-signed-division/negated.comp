#version 460
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };

void main() {
  v[0] = -(int(0x80000000) / v[0]);
  v[1] = -(v[1] / int(0x80000000));
}
