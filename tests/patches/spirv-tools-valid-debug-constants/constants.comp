#version 460
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };
layout(local_size_x_id = 2) in;
layout(constant_id = 0) const int LENGTH = 4;
layout(constant_id = 1) const bool IS_ON = true;
const bool IS_OFF = false;
const int DOUBLE = 2 * LENGTH;
const ivec2 SHIFT = ivec2(1, 2);
shared int tile[LENGTH], wide[DOUBLE];

void main() {
  tile[0] = v[0];
  wide[0] = SHIFT[v[1]];
  if (IS_ON || IS_OFF) v[0] = tile[0] + wide[0] + int(gl_WorkGroupSize.x);
}
