#version 450
layout(binding = 0) buffer Out { int dst[]; };
layout(constant_id = 0) const int N = 2;
struct Row { int id; int cells[N * 2]; };
struct Ranked { Row row; int rank; };
layout(binding = 1) buffer In { Row row; };
int last(Ranked ranked) { return ranked.row.cells[N * 2 - 1] + ranked.rank; }
void main() { dst[0] = last(Ranked(row, 100)); }
