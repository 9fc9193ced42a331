#version 460
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };
int limit(int n) { return n; }

void main() {
  [[unroll]] for (int k = 0; k < limit(3); k++) v[k] = k;
}
