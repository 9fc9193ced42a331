// Integers of every width are folded, but an undefined result is not, and a specialisation constant stays open.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(push_constant) uniform Given { uint n; float x; };
layout(constant_id = 0) const uint N = 4;
layout(binding = 0) buffer Whole { int whole[]; };
void main() {
  int seven = 7, none = 0;
  int8_t small = int8_t(-100);
  uint one = 1;
  whole[0] = seven / -2 + findMSB(seven) + clamp(seven, 0, 5);
  whole[1] = small + small;
  whole[2] = seven / none;
  whole[3] = seven << (seven * 5);
  whole[4] = int(one + (n + one + 2) * one + (n - n));
  whole[5] = int(one + N);
}
// ---- optimised
// function main()
//   v1 = AccessChain Whole, 0, 0
//   Store v1, 4
//   v2 = AccessChain Whole, 0, 1
//   Store v2, 56
//   v3 = SDiv 7, 0
//   v4 = AccessChain Whole, 0, 2
//   Store v4, v3
//   v5 = ShiftLeftLogical 7, 35
//   v6 = AccessChain Whole, 0, 3
//   Store v6, v5
//   v7 = AccessChain Given, 0
//   v8 = Load v7
//   v9 = IAdd v8, 4u
//   v10 = Bitcast.i32 v9
//   v11 = AccessChain Whole, 0, 4
//   Store v11, v10
//   v12 = IAdd N, 1u
//   v13 = Bitcast.i32 v12
//   v14 = AccessChain Whole, 0, 5
//   Store v14, v13
//   Return
