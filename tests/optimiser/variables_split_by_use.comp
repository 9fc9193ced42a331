// The two arms share no value of the global array, so each gets a variable.
#version 450
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Given { uint n; float x; };
layout(constant_id = 0) const uint N = 4;
float sums[N];
void fill(uint count) {
  for (uint k = 0; k < count; k++) sums[k] = x;
  data[0] = sums[0];
}
void main() {
  if (n >= N) fill(N);
  else fill(n);
}
// ---- optimised
// function main()
//   variable sums: [f32; N]
//   variable sums#2: [f32; N]
//   v1 = AccessChain Given, 0
//   v2 = Load v1
//   v3 = UGreaterThanEqual v2, N
//   if v3
//     loop L1(0u)
//       L1(v4: u32):
//       v5 = ULessThan v4, N
//       unless v5
//         jump L2
//       v6 = AccessChain Given, 1
//       v7 = Load v6
//       v8 = AccessChain sums, v4
//       Store v8, v7
//       v9 = IAdd v4, 1
//       jump L1(v9)
//     L2:
//     v10 = AccessChain sums, 0
//     v11 = Load v10
//     v12 = AccessChain Data, 0, 0
//     Store v12, v11
//   else
//     loop L3(0u)
//       L3(v13: u32):
//       v14 = ULessThan v13, v2
//       unless v14
//         jump L4
//       v15 = AccessChain Given, 1
//       v16 = Load v15
//       v17 = AccessChain sums#2, v13
//       Store v17, v16
//       v18 = IAdd v13, 1
//       jump L3(v18)
//     L4:
//     v19 = AccessChain sums#2, 0
//     v20 = Load v19
//     v21 = AccessChain Data, 0, 0
//     Store v21, v20
//   Return
