// A repeated value is computed once, but one that must not be fused is kept apart from one that may.
#version 450
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Given { uint n; float x; };
void main() {
  data[0] = sqrt(x) + sqrt(x);
  data[1] = x * x;
  precise float square = x * x;
  data[2] = square;
}
// ---- optimised
// function main()
//   v1 = AccessChain Given, 1
//   v2 = Load v1
//   v3 = Sqrt v2
//   v4 = FAdd v3, v3
//   v5 = AccessChain Data, 0, 0
//   Store v5, v4
//   v6 = FMul v2, v2
//   v7 = AccessChain Data, 0, 1
//   Store v7, v6
//   v8 = FMul v2, v2 [NoContraction]
//   v9 = AccessChain Data, 0, 2
//   Store v9, v8
//   Return
