#version 460
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };

void main() {
  [[unroll]] for (int k = 0; v[0]++, k < 2; k++) v[1]++;
}
