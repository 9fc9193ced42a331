#version 460
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };

void main() {
  int one = 1;
  ivec2 r = ivec2(v[0] % one, 1) ^ ivec2(6, 3);
  v[0] = r.x;
  v[1] = r.y;
}
