// glslang copies a constant argument each time that it is indexed. That reads the original, unless the loop writes it.
#version 450
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Given { uint n; };
float values[4];
void print(const float own[4]) {
  for (uint i = 0; i < n; i++) data[i] = own[i];
}
void shift(const float own[4]) {
  for (uint i = 0; i < n; i++) values[i + 1] = own[i];
}
void main() {
  values[n] = 1.0;
  print(values);
  shift(values);
  data[0] = values[n];
}
// ---- optimised
// function main()
//   variable values: [f32; 4u]
//   variable indexable: [f32; 4u]
//   v1 = AccessChain Given, 0
//   v2 = Load v1
//   v3 = AccessChain values, v2
//   Store v3, 1.0
//   v4 = Load values
//   loop L1(0u)
//     L1(v5: u32):
//     v6 = ULessThan v5, v2
//     unless v6
//       jump L2
//     v7 = AccessChain values, v5
//     v8 = Load v7
//     v9 = AccessChain Data, 0, v5
//     Store v9, v8
//     v10 = IAdd v5, 1
//     jump L1(v10)
//   L2:
//   loop L3(0u)
//     L3(v11: u32):
//     v12 = ULessThan v11, v2
//     unless v12
//       jump L4
//     v13 = IAdd v11, 1u
//     Store indexable, v4
//     v14 = AccessChain indexable, v11
//     v15 = Load v14
//     v16 = AccessChain values, v13
//     Store v16, v15
//     v17 = IAdd v11, 1
//     jump L3(v17)
//   L4:
//   v18 = Load v3
//   v19 = AccessChain Data, 0, 0
//   Store v19, v18
//   Return
