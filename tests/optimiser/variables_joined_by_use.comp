// A read after the arms may see what either wrote, so they share the variable.
#version 450
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Given { uint n; float x; };
layout(constant_id = 0) const uint N = 4;
void main() {
  float sums[N];
  if (n > 0) sums[n] = 1.0;
  else sums[0] = 2.0;
  data[0] = sums[n];
}
// ---- optimised
// function main()
//   variable sums: [f32; N]
//   v1 = AccessChain Given, 0
//   v2 = Load v1
//   v3 = UGreaterThan v2, 0u
//   if v3
//     v4 = AccessChain sums, v2
//     Store v4, 1.0
//   else
//     v5 = AccessChain sums, 0
//     Store v5, 2.0
//   v6 = AccessChain sums, v2
//   v7 = Load v6
//   v8 = AccessChain Data, 0, 0
//   Store v8, v7
//   Return
