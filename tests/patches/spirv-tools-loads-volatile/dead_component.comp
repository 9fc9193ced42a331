#version 460
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };
layout(binding = 1) volatile buffer Clock { int ticks; };

void main() {
  ivec2 pair = ivec2(v[0], ticks);
  pair *= v[1];
  v[0] = pair.x;
}
