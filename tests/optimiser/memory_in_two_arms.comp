// A store in one arm costs the other no load, and counts once the two have met.
#version 450
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Given { uint n; };
void main() {
  float sum = data[0];
  if (n > 1) data[n] = sum;
  else sum *= data[0];
  data[1] = sum + data[0];
}
// ---- optimised
// function main()
//   v1 = AccessChain Data, 0, 0
//   v2 = Load v1
//   v3 = AccessChain Given, 0
//   v4 = Load v3
//   v5 = UGreaterThan v4, 1u
//   if v5
//     v6 = AccessChain Data, 0, v4
//     Store v6, v2
//     jump L1(v2)
//   else
//     v7 = FMul v2, v2
//     jump L1(v7)
//   L1(v8: f32):
//   v9 = Load v1
//   v10 = FAdd v8, v9
//   v11 = AccessChain Data, 0, 1
//   Store v11, v10
//   Return
