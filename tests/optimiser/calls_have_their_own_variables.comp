// The first call indexes its array only with counters that a driver can work out, so it must not share the array with
// the second.
#version 450
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Given { uint n; float x; };
layout(constant_id = 0) const uint N = 4;
void reverse(uint count) {
  float kept[N];
  for (uint k = 0; k < count; k++) kept[k] = data[k];
  data[0] = kept[count - 1];
}
void main() {
  if (n >= N) reverse(N);
  else reverse(n);
}
// ---- optimised
// function main()
//   variable kept: [f32; N]
//   variable kept#2: [f32; N]
//   v1 = AccessChain Given, 0
//   v2 = Load v1
//   v3 = UGreaterThanEqual v2, N
//   if v3
//     loop L1(0u)
//       L1(v4: u32):
//       v5 = ULessThan v4, N
//       unless v5
//         jump L2
//       v6 = AccessChain Data, 0, v4
//       v7 = Load v6
//       v8 = AccessChain kept, v4
//       Store v8, v7
//       v9 = IAdd v4, 1
//       jump L1(v9)
//     L2:
//     v10 = ISub N, 1u
//     v11 = AccessChain kept, v10
//     v12 = Load v11
//     v13 = AccessChain Data, 0, 0
//     Store v13, v12
//   else
//     loop L3(0u)
//       L3(v14: u32):
//       v15 = ULessThan v14, v2
//       unless v15
//         jump L4
//       v16 = AccessChain Data, 0, v14
//       v17 = Load v16
//       v18 = AccessChain kept#2, v14
//       Store v18, v17
//       v19 = IAdd v14, 1
//       jump L3(v19)
//     L4:
//     v20 = ISub v2, 1u
//     v21 = AccessChain kept#2, v20
//     v22 = Load v21
//     v23 = AccessChain Data, 0, 0
//     Store v23, v22
//   Return
