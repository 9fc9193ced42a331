// The copies before and after each call are gone, though a specialisation constant gives the length.
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Given { uint n; float x; };
layout(constant_id = 0) const uint N = 4;
void add(inout float sums[N], uint row) {
  [[unroll]] for (uint k = 0; k < N; k++) sums[k] += data[row + k];
}
float last(float sums[N]) { return sums[N - 1]; }
void main() {
  float sums[N];
  [[unroll]] for (uint k = 0; k < N; k++) sums[k] = 0.0;
  for (uint row = 0; row < n; row++) add(sums, row);
  data[0] = last(sums);
}
// ---- optimised
// function main()
//   variable sums: [f32; N]
//   loop L1(0u) [unroll]
//     L1(v1: u32):
//     v2 = ULessThan v1, N
//     unless v2
//       jump L2
//     v3 = AccessChain sums, v1
//     Store v3, 0.0
//     v4 = IAdd v1, 1
//     jump L1(v4)
//   L2:
//   loop L3(0u)
//     L3(v5: u32):
//     v6 = AccessChain Given, 0
//     v7 = Load v6
//     v8 = ULessThan v5, v7
//     unless v8
//       jump L4
//     loop L5(0u) [unroll]
//       L5(v9: u32):
//       v10 = ULessThan v9, N
//       unless v10
//         jump L6
//       v11 = IAdd v5, v9
//       v12 = AccessChain Data, 0, v11
//       v13 = Load v12
//       v14 = AccessChain sums, v9
//       v15 = Load v14
//       v16 = FAdd v15, v13
//       Store v14, v16
//       v17 = IAdd v9, 1
//       jump L5(v17)
//     L6:
//     v18 = IAdd v5, 1
//     jump L3(v18)
//   L4:
//   v19 = AccessChain sums, {ISub N, 1u}
//   v20 = Load v19
//   v21 = AccessChain Data, 0, 0
//   Store v21, v20
//   Return
