#version 460
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { float v[]; };

void main() {
  // The variable and its last value are both relaxed.
  mediump float rough = v[0];
  [[unroll]] for (int k = 0; k < 3; k++) rough *= rough;
  v[0] = rough;
}
