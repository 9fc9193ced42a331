#version 450
layout(binding = 0) buffer Out { int dst[]; };
layout(local_size_x_id = 1) in;
layout(constant_id = 0) const uint COUNT = 3;
shared int row[COUNT];
shared int lanes[gl_WorkGroupSize.x];
int last(int values[COUNT]) { return values[COUNT - 1]; }
void main() {
  int size = row.length();
  dst[0] = size;
  dst[1] = (row.length() - 9) / 2;
  dst[2] = int(lanes.length() > -1);
  int alike[row.length()];
  for (uint i = 0; i < alike.length(); i++) alike[i] = int(i);
  dst[3] = last(alike);
}
