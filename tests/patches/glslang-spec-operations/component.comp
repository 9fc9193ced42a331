#version 450
layout(binding = 0) buffer Out { int dst[]; };
layout(local_size_x_id = 0) in;
const uint LANES = gl_WorkGroupSize.x;
shared int cells[LANES];
void main() { dst[0] = cells.length(); }
