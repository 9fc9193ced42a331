#version 460
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };

void main() {
  [[unroll]] for (int k = -2; k < 3; k += 2) v[0]++;
  [[unroll]] for (int k = -2; k <= 4; k += 2) v[1]++;
  [[unroll]] for (int k = 3; k > -3; k -= 4) v[2]++;
  [[unroll]] for (int k = 2; k >= 0; k--) v[3]++;
  [[unroll]] for (uint k = 2; k > 0; k--) v[4]++;
  [[unroll]] for (uint k = 0x7fffffffu; k <= 0x80000001u; k++) v[5]++;
}
