#version 450
layout(binding = 0) buffer Out { int dst[]; };
layout(constant_id = 0) const int N = 1;
// Its default is no size, and the index is beyond it.
const int HALF = N / 2;
void main() {
  int cells[HALF];
  cells[3] = 6;
  dst[0] = cells[3];
}
