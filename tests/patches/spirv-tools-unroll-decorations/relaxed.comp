#version 460
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { float v[]; };

void main() {
  float s = 0;
  [[unroll]] for (int k = 0; k < 5; k++) {
    mediump float x = v[k];
    s = v[k + 5] - s;
    v[k] = x * x;
  }
  v[20] = s;
}
