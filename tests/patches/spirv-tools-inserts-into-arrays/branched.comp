#version 460
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };
layout(constant_id = 0) const int COUNT = 3;

void main() {
  ivec2 cells[COUNT];
  cells[1] = ivec2(-1);
  ivec2 cell = ivec2(v[0]);
  cell.x = v[1];
  if (v[2] != 0) cells[1] = cell;
  v[0] = cells[1].x;
}
