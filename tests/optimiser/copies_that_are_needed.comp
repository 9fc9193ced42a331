// The callee changes its copy, and the original is read afterwards.
#version 450
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Given { uint n; float x; };
layout(constant_id = 0) const uint N = 4;
float spoil(float own[N]) {
  own[n + 1] = 0.0;
  return own[1];
}
void main() {
  float sums[N];
  sums[n] = x;
  data[0] = spoil(sums) + sums[1];
}
// ---- optimised
// function main()
//   variable sums: [f32; N]
//   variable param: [f32; N]
//   v1 = AccessChain Given, 0
//   v2 = Load v1
//   v3 = AccessChain Given, 1
//   v4 = Load v3
//   v5 = AccessChain sums, v2
//   Store v5, v4
//   v6 = Load sums
//   Store param, v6
//   v7 = IAdd v2, 1u
//   v8 = AccessChain param, v7
//   Store v8, 0.0
//   v9 = AccessChain param, 1
//   v10 = Load v9
//   v11 = AccessChain sums, 1
//   v12 = Load v11
//   v13 = FAdd v10, v12
//   v14 = AccessChain Data, 0, 0
//   Store v14, v13
//   Return
