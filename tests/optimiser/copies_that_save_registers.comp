// Sharing would put the sums of the hot loop in memory, only to save one copy after it.
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Given { uint n; float x; };
layout(constant_id = 0) const uint N = 4;
float choose(float own[N], uint which) { return own[which]; }
void main() {
  float sums[N];
  for (uint row = 0; row < n; row++) {
    [[unroll]] for (uint k = 0; k < N; k++) sums[k] += x;
  }
  data[0] = choose(sums, n);
}
// ---- optimised
// function main()
//   variable sums: [f32; N]
//   variable param: [f32; N]
//   loop L1(0u)
//     L1(v1: u32):
//     v2 = AccessChain Given, 0
//     v3 = Load v2
//     v4 = ULessThan v1, v3
//     unless v4
//       jump L2
//     loop L3(0u) [unroll]
//       L3(v5: u32):
//       v6 = ULessThan v5, N
//       unless v6
//         jump L4
//       v7 = AccessChain Given, 1
//       v8 = Load v7
//       v9 = AccessChain sums, v5
//       v10 = Load v9
//       v11 = FAdd v10, v8
//       Store v9, v11
//       v12 = IAdd v5, 1
//       jump L3(v12)
//     L4:
//     v13 = IAdd v1, 1
//     jump L1(v13)
//   L2:
//   v14 = Load sums
//   Store param, v14
//   v15 = AccessChain Given, 0
//   v16 = Load v15
//   v17 = AccessChain param, v16
//   v18 = Load v17
//   v19 = AccessChain Data, 0, 0
//   Store v19, v18
//   Return
