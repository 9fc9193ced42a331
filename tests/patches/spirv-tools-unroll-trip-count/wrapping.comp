#version 460
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };

void main() {
  [[unroll]] for (uint8_t at = uint8_t(0); at < uint8_t(250); at += uint8_t(100)) v[0]++;
}
