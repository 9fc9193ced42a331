// Constants decide the inner count, the break, the continue and the test at the end.
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { float data[]; };
void main() {
  [[unroll]] for (int i = 0; i < 9; i++) {
    if (i == 1) continue;
    if (i == 3) break;
    int j = 0;
    [[unroll]] do data[4 * i + j] = 1.0; while (++j <= i);
  }
}
// ---- optimised
// function main()
//   v1 = AccessChain Data, 0, 0
//   Store v1, 1.0
//   v2 = AccessChain Data, 0, 8
//   Store v2, 1.0
//   v3 = AccessChain Data, 0, 9
//   Store v3, 1.0
//   v4 = AccessChain Data, 0, 10
//   Store v4, 1.0
//   Return
