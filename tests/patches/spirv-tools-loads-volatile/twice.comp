#version 460
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };
layout(binding = 1) volatile readonly buffer Clock { int ticks; };

void main() {
  v[0] = ticks;
  v[1] = ticks;
}
