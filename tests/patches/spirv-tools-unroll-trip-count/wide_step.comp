#version 460
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };

void main() {
  [[unroll]] for (int64_t at = 0; at < 0x500000000l; at += 0x140000000l) v[0]++;
}
