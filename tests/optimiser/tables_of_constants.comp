// A constant that is indexed at will is one variable with an initialiser, wherever it is used.
#version 450
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Given { uint n; float x; };
const float WEIGHTS[] = float[](1.0, 4.0, 6.0, 4.0, 1.0);
void main() {
  for (uint i = 0; i < n; i++) data[i] = WEIGHTS[i] + WEIGHTS[i + 1] + WEIGHTS[2];
}
// ---- optimised
// function main()
//   variable variable1: [f32; 5u] = (1.0, 4.0, 6.0, 4.0, 1.0)
//   loop L1(0u)
//     L1(v1: u32):
//     v2 = AccessChain Given, 0
//     v3 = Load v2
//     v4 = ULessThan v1, v3
//     unless v4
//       jump L2
//     v5 = AccessChain variable1, v1
//     v6 = Load v5
//     v7 = IAdd v1, 1u
//     v8 = AccessChain variable1, v7
//     v9 = Load v8
//     v10 = FAdd v6, v9
//     v11 = FAdd v10, 6.0
//     v12 = AccessChain Data, 0, v1
//     Store v12, v11
//     v13 = IAdd v1, 1
//     jump L1(v13)
//   L2:
//   Return
