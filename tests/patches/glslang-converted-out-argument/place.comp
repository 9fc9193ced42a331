#version 450
#extension GL_EXT_buffer_reference2 : require
layout(binding = 0) buffer Out { int dst[]; };
layout(buffer_reference) buffer Cell { float value; };
layout(push_constant) uniform Push { Cell first; Cell second; };
int at;
Cell cell;
int give(out int value, int unused) {
  value = 9;
  at = 1;
  cell = second;
  return 4;
}
void main() {
  vec2 grid[2] = vec2[](vec2(0.0), vec2(0.0));
  at = dst[0];
  dst[0] = give(grid[at][at], 0);
  dst[1] = int(grid[0].x);

  int turn = 0;
  give(grid[turn++].y, dst[2] = turn);
  dst[3] = int(grid[0].y);

  cell = first;
  give(cell.value, 0);
}
