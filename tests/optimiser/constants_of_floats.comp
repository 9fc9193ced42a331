// A float is folded only if the result is exact, and an operation with an unknown operand always stays.
#version 450
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Given { uint n; float x; };
void main() {
  float none = 0.0, one = 1.0;
  data[0] = one / 4.0 + 0.5;
  data[1] = one + 1e-9;
  data[2] = x * one + x * none;
  if (none != 0.0) data[3] = 1.0;
}
// ---- optimised
// function main()
//   v1 = AccessChain Data, 0, 0
//   Store v1, 0.75
//   v2 = FAdd 1.0, 1e-9
//   v3 = AccessChain Data, 0, 1
//   Store v3, v2
//   v4 = AccessChain Given, 1
//   v5 = Load v4
//   v6 = FMul v5, 1.0
//   v7 = FMul v5, 0.0
//   v8 = FAdd v6, v7
//   v9 = AccessChain Data, 0, 2
//   Store v9, v8
//   Return
