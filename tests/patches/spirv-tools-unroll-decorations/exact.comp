#version 460
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { float v[]; };

void main() {
  precise float s = v[9];
  [[unroll]] for (int i = 0; i < 2; i++)
    [[unroll]] for (int k = 0; k < 3; k++)
      if (v[k] > 0) s += v[i + k];
  v[9] = s;
}
