// Each of these keeps its hint: a specialisation constant counts the first, the second may return, and the third holds a
// loop that stays.
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Given { uint n; float x; };
layout(constant_id = 0) const uint N = 4;
void main() {
  [[unroll]] for (uint i = 0; i < N; i++) data[i] = 1.0;
  [[unroll]] for (uint i = 0; i < 2; i++) if (i >= n) return;
  [[unroll]] for (uint i = 0; i < 2; i++) while (data[i] > x) data[i] -= 1.0;
}
// ---- optimised
// function main()
//   loop L1(0u) [unroll]
//     L1(v1: u32):
//     v2 = ULessThan v1, N
//     unless v2
//       jump L2
//     v3 = AccessChain Data, 0, v1
//     Store v3, 1.0
//     v4 = IAdd v1, 1
//     jump L1(v4)
//   L2:
//   loop L3(0u) [unroll]
//     L3(v5: u32):
//     v6 = ULessThan v5, 2u
//     unless v6
//       jump L4
//     v7 = AccessChain Given, 0
//     v8 = Load v7
//     v9 = UGreaterThanEqual v5, v8
//     if v9
//       Return
//     v10 = IAdd v5, 1
//     jump L3(v10)
//   L4:
//   loop L5(0u) [unroll]
//     L5(v11: u32):
//     v12 = ULessThan v11, 2u
//     unless v12
//       jump L6
//     loop L7
//       L7:
//       v13 = AccessChain Data, 0, v11
//       v14 = Load v13
//       v15 = AccessChain Given, 1
//       v16 = Load v15
//       v17 = FOrdGreaterThan v14, v16
//       unless v17
//         jump L8
//       v18 = FSub v14, 1.0
//       Store v13, v18
//       jump L7
//     L8:
//     v19 = IAdd v11, 1
//     jump L5(v19)
//   L6:
//   Return
