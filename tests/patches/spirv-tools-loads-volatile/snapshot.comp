#version 460
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };
layout(binding = 1) volatile buffer Clock { int ticks[4]; };

void main() {
  int copy[4] = ticks;
  v[0] = copy[v[0]] + copy[v[1]];
}
