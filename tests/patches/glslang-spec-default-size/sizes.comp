#version 450
layout(binding = 0) buffer Out { int dst[]; };
layout(local_size_x = 1, local_size_y = 2, local_size_z_id = 1) in;
layout(constant_id = 0) const int N = 1;
const int TRIPLE = N * 3;
const ivec2 PAIR = ivec2(N, TRIPLE).yx;
const int TABLE[2] = int[](5, 2);
struct Row { int cells[N + 1]; };
layout(binding = 1) readonly buffer In {
  int a[TRIPLE];
  int b[gl_WorkGroupSize.y];
  int c[N > 0 && PAIR.x == 3 ? PAIR.y + 1 : 7];
  int d[TABLE[N]];
  int after;
  Row rows[];
};
void main() {
  if (gl_LocalInvocationIndex > 0) return;
  dst[0] = a[2];
  dst[1] = after;
  dst[2] = rows[1].cells[0];
}
