// What follows an early return moves into the other arm, and a return from a loop sets a flag.
#version 450
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Given { uint n; float x; };
float first_negative(uint count) {
  if (count == 0) return 0.0;
  for (uint i = 0; i < count; i++) {
    float value = data[i];
    if (value < 0.0) return value;
  }
  return 1.0;
}
void main() {
  data[0] = first_negative(n);
}
// ---- lifted
// function main()
//   open param, assigned once
//   v1 = AccessChain Given, 0
//   v2 = Load v1
//   Store param, v2
//   v3 = FunctionCall first_negative, param
//   v4 = AccessChain Data, 0, 0
//   Store v4, v3
//   return
// inlined first_negative(count)
//   open v5
//   open v6
//   set v6, false
//   scope
//     v7 = Load count
//     v8 = IEqual v7, 0u
//     if v8
//       set v5, 0.0
//     else
//       open i
//       Store i, 0u
//       loop, which writes v5, v6, i
//         open value, assigned once
//         v9 = Load i
//         v10 = Load count
//         v11 = ULessThan v9, v10
//         if v11
//         else
//           jump L1
//         v12 = Load i
//         v13 = AccessChain Data, 0, v12
//         v14 = Load v13
//         Store value, v14
//         v15 = Load value
//         v16 = FOrdLessThan v15, 0.0
//         if v16
//           v17 = Load value
//           set v5, v17
//           set v6, true
//           jump L1
//         else
//       continuing
//         v18 = Load i
//         v19 = IAdd v18, 1
//         Store i, v19
//         repeat
//       L1:
//       v20 = get v6
//       if v20
//         jump L2
//       else
//       set v5, 1.0
//   L2:
//   v21 = get v5
// ---- optimised
// function main()
//   v1 = AccessChain Given, 0
//   v2 = Load v1
//   switch 0u
//   case default
//     v3 = IEqual v2, 0u
//     if v3
//       jump L1(0.0)
//     else
//       loop L2(0u)
//         L2(v4: u32):
//         v5 = ULessThan v4, v2
//         unless v5
//           jump L3(undefined, false)
//         v6 = AccessChain Data, 0, v4
//         v7 = Load v6
//         v8 = FOrdLessThan v7, 0.0
//         if v8
//           jump L3(v7, true)
//         v9 = IAdd v4, 1
//         jump L2(v9)
//       L3(v10: f32, v11: bool):
//       if v11
//         jump L4(v10)
//       jump L1(1.0)
//     L1(v12: f32):
//     jump L4(v12)
//   L4(v13: f32):
//   v14 = AccessChain Data, 0, 0
//   Store v14, v13
//   Return
