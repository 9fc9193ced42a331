// Short arms become a selection of values, unless they divide or ask to stay.
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Given { uint n; float x; };
void main() {
  float a = x, b = x;
  uint c = n;
  if (n > 1) a *= 2.0;
  [[dont_flatten]] if (n > 2) b *= 3.0;
  if (n > 3) c = 7 / n;
  data[c] = a + b;
}
// ---- optimised
// function main()
//   v1 = AccessChain Given, 1
//   v2 = Load v1
//   v3 = AccessChain Given, 0
//   v4 = Load v3
//   v5 = UGreaterThan v4, 1u
//   v6 = FMul v2, 2.0
//   v7 = Select v5, v6, v2
//   v8 = UGreaterThan v4, 2u
//   if v8 [dont_flatten]
//     v9 = FMul v2, 3.0
//     jump L1(v9)
//   else
//     jump L1(v2)
//   L1(v10: f32):
//   v11 = UGreaterThan v4, 3u
//   if v11
//     v12 = UDiv 7u, v4
//     jump L2(v12)
//   else
//     jump L2(v4)
//   L2(v13: u32):
//   v14 = FAdd v7, v10
//   v15 = AccessChain Data, 0, v13
//   Store v15, v14
//   Return
