// A continue construct may have no dead end, so the call stays.
#version 450
layout(location = 0) out vec4 colour;
int advanced(int i) {
  if (gl_FragCoord.x < float(i)) discard;
  return i + 1;
}
void main() {
  for (int i = 0; i < 3; i = advanced(i)) colour.x += 1.0;
}
// ---- optimised
// function main()
//   variable param: i32
//   loop L1(0)
//     L1(v1: i32):
//     v2 = SLessThan v1, 3
//     unless v2
//       jump L2
//     v3 = AccessChain colour, 0u
//     v4 = Load v3
//     v5 = FAdd v4, 1.0
//     Store v3, v5
//     Store param, v1
//     v6 = FunctionCall advanced, param
//     jump L1(v6)
//   L2:
//   Return
// function advanced(v7: &i32)
//   v8 = AccessChain gl_FragCoord, 0u
//   v9 = Load v8
//   v10 = Load v7
//   v11 = ConvertSToF.f32 v10
//   v12 = FOrdLessThan v9, v11
//   if v12
//     Kill
//   v13 = IAdd v10, 1
//   ReturnValue v13
