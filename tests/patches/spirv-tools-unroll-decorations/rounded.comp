#version 460
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { float v[]; };

void main() {
  [[unroll]] for (int k = 0; k < 3; k++) {
    precise float rounded = (v[k] + 12582912.0) - 12582912.0;
    v[k] = rounded;
  }
}
