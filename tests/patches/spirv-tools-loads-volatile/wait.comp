#version 460
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };
layout(binding = 1) buffer Flag { int plain; volatile int ready; };

void main() {
  while (ready == 0) {}
  int unused = plain;
  v[0] = 1;
}
