// Arms that only pass values on become a selection, unless they ask to stay. One that computes stays a branch.
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Given { uint n; float x; };
void main() {
  float a = x, b = x;
  uint c = n;
  if (n > 1) a = 2.0;
  [[dont_flatten]] if (n > 2) b = 3.0;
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
//   v6 = Select v5, 2.0, v2
//   v7 = UGreaterThan v4, 2u
//   if v7 [dont_flatten]
//     jump L1(3.0)
//   else
//     jump L1(v2)
//   L1(v8: f32):
//   v9 = UGreaterThan v4, 3u
//   if v9
//     v10 = UDiv 7u, v4
//     jump L2(v10)
//   else
//     jump L2(v4)
//   L2(v11: u32):
//   v12 = FAdd v6, v8
//   v13 = AccessChain Data, 0, v11
//   Store v13, v12
//   Return
