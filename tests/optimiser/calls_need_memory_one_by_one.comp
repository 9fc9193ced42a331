// Only the call whose index is not constant keeps its array in memory.
#version 450
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Given { uint n; float x; };
float choose(uint which) {
  float pair[2];
  pair[0] = x;
  pair[1] = -x;
  return pair[which];
}
void main() {
  data[0] = choose(1) + choose(n);
}
// ---- optimised
// function main()
//   variable pair: [f32; 2u]
//   v1 = AccessChain Given, 1
//   v2 = Load v1
//   v3 = FNegate v2
//   v4 = AccessChain Given, 0
//   v5 = Load v4
//   v6 = AccessChain pair, 0
//   Store v6, v2
//   v7 = AccessChain pair, 1
//   Store v7, v3
//   v8 = AccessChain pair, v5
//   v9 = Load v8
//   v10 = FAdd v3, v9
//   v11 = AccessChain Data, 0, 0
//   Store v11, v10
//   Return
