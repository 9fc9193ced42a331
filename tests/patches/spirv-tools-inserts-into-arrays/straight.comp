#version 460
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };

void main() {
  mediump ivec2 cells[2];
  ivec2 cell = ivec2(v[0]);
  cell.x = v[1];
  cells[0] = cell;
  cells[1] = ivec2(v[2]);
  v[0] = cells[0].x;
}
