// Only a loop that asks is unrolled.
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { float data[]; };
void main() {
  [[unroll]] for (int i = 0; i < 3; i++) data[i] = 1.0;
  for (int i = 0; i < 3; i++) data[i] = 2.0;
  [[dont_unroll]] for (int i = 0; i < 3; i++) data[i] = 3.0;
}
// ---- optimised
// function main()
//   v1 = AccessChain Data, 0, 0
//   Store v1, 1.0
//   v2 = AccessChain Data, 0, 1
//   Store v2, 1.0
//   v3 = AccessChain Data, 0, 2
//   Store v3, 1.0
//   loop L1(0)
//     L1(v4: i32):
//     v5 = SLessThan v4, 3
//     unless v5
//       jump L2
//     v6 = AccessChain Data, 0, v4
//     Store v6, 2.0
//     v7 = IAdd v4, 1
//     jump L1(v7)
//   L2:
//   loop L3(0) [dont_unroll]
//     L3(v8: i32):
//     v9 = SLessThan v8, 3
//     unless v9
//       jump L4
//     v10 = AccessChain Data, 0, v8
//     Store v10, 3.0
//     v11 = IAdd v8, 1
//     jump L3(v11)
//   L4:
//   Return
