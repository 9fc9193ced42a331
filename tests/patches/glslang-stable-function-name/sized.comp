#version 450
layout(constant_id = 0) const int N = 2;
layout(binding = 0) buffer Out { int dst[]; };
struct Row { int cells[N * 2]; };
int last(Row row) { return row.cells[N * 2 - 1]; }
void main() {
  Row row;
  row.cells[N * 2 - 1] = dst[1];
  dst[0] = last(row);
}
