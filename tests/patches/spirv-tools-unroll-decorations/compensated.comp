#version 460
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { float v[]; };

void main() {
  precise float sum = 0, error = 0;
  [[unroll]] for (int k = 0; k < 5; k++) {
    precise float x = v[k] - error, bigger = sum + x;
    error = (bigger - sum) - x;
    sum = bigger;
  }
  v[0] = sum;
}
