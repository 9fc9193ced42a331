#version 460
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { float v[]; };

void main() {
  // The variable is relaxed. Its last value is the difference, which is not.
  mediump float rough = 0;
  [[unroll]] for (int k = 0; k < 2; k++) {
    v[k + 4] = rough;
    rough = v[k] - v[k + 2];
  }
  v[6] = rough;
}
