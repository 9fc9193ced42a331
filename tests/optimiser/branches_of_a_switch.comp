// A case falls through with its values, and a constant selector leaves only its cases.
#version 450
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Given { uint n; float x; };
void main() {
  float sum = 0.0;
  switch (n) {
    case 1: sum = x;
    case 2: sum += 1.0; break;
    default: data[1] = 0.0;
  }
  int which = -1;
  switch (which) {
    case 0: sum = 5.0;
    case -1: sum *= 2.0;
    default: sum *= 3.0;
  }
  data[0] = sum;
}
// ---- optimised
// function main()
//   v1 = AccessChain Given, 0
//   v2 = Load v1
//   switch v2
//   case 1
//     v3 = AccessChain Given, 1
//     v4 = Load v3
//     jump L1(v4)
//   case 2 to L1(0.0)
//     L1(v5: f32):
//     v6 = FAdd v5, 1.0
//     jump L2(v6)
//   case default
//     v7 = AccessChain Data, 0, 1
//     Store v7, 0.0
//     jump L2(0.0)
//   L2(v8: f32):
//   v9 = FMul v8, 2.0
//   v10 = FMul v9, 3.0
//   v11 = AccessChain Data, 0, 0
//   Store v11, v10
//   Return
