#version 460
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };

void main() {
  int n = 2, product = 1;
  [[unroll]] while (n-- > 0) product *= v[n];
  v[0] = product;
  v[1] = n;
}
