// The outer loop would be too large, so only the inner one is unrolled.
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { float data[]; };
void main() {
  [[unroll]] for (int i = 0; i < 64; i++) {
    [[unroll]] for (int j = 0; j < 2; j++) data[2 * i + j] = 1.0;
  }
}
// ---- optimised unrolled=100
// function main()
//   loop L1(0) [unroll]
//     L1(v1: i32):
//     v2 = SLessThan v1, 64
//     unless v2
//       jump L2
//     v3 = IMul v1, 2
//     v4 = AccessChain Data, 0, v3
//     Store v4, 1.0
//     v5 = IAdd v3, 1
//     v6 = AccessChain Data, 0, v5
//     Store v6, 1.0
//     v7 = IAdd v1, 1
//     jump L1(v7)
//   L2:
//   Return
