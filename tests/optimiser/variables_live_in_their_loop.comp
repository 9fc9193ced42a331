// A variable that each turn sets anew needs no parameter, and one that may be left from the turn before has one.
#version 450
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Given { uint n; float x; };
void main() {
  float last;
  for (uint i = 0; i < n; i++) {
    float own = data[i];
    if (own > 0.0) last = own;
    data[i] = last;
  }
}
// ---- lifted
// function main()
//   open i
//   open last, assigned once
//   Store i, 0u
//   loop, which writes last, i
//     open own, assigned once
//     v1 = Load i
//     v2 = AccessChain Given, 0
//     v3 = Load v2
//     v4 = ULessThan v1, v3
//     if v4
//     else
//       jump L1
//     v5 = Load i
//     v6 = AccessChain Data, 0, v5
//     v7 = Load v6
//     Store own, v7
//     v8 = Load own
//     v9 = FOrdGreaterThan v8, 0.0
//     if v9
//       v10 = Load own
//       Store last, v10
//     else
//     v11 = Load i
//     v12 = Load last
//     v13 = AccessChain Data, 0, v11
//     Store v13, v12
//   continuing
//     v14 = Load i
//     v15 = IAdd v14, 1
//     Store i, v15
//     repeat
//   L1:
//   return
// ---- optimised
// function main()
//   loop L1(0u, undefined)
//     L1(v1: u32, v2: f32):
//     v3 = AccessChain Given, 0
//     v4 = Load v3
//     v5 = ULessThan v1, v4
//     unless v5
//       jump L2
//     v6 = AccessChain Data, 0, v1
//     v7 = Load v6
//     v8 = FOrdGreaterThan v7, 0.0
//     v9 = Select v8, v7, v2
//     Store v6, v9
//     v10 = IAdd v1, 1
//     jump L1(v10, v9)
//   L2:
//   Return
