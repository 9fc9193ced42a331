#version 460
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };

void main() {
  [[unroll]] for (uint at = 0; at < 0xe0000000u; at += 0x60000000u) v[0]++;
}
