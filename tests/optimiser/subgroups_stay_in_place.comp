// A subgroup operation is neither merged nor taken out of its branch.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(binding = 0) buffer Data { float data[]; };
void main() {
  uint i = gl_LocalInvocationIndex, sum = subgroupAdd(i);
  if (i > 1) sum += subgroupAdd(i);
  data[i] = float(sum);
}
// ---- optimised
// function main()
//   v1 = Load gl_LocalInvocationIndex
//   v2 = GroupNonUniformIAdd 3u, Reduce, v1
//   v3 = UGreaterThan v1, 1u
//   if v3
//     v4 = GroupNonUniformIAdd 3u, Reduce, v1
//     v5 = IAdd v2, v4
//     jump L1(v5)
//   else
//     jump L1(v2)
//   L1(v6: u32):
//   v7 = ConvertUToF.f32 v6
//   v8 = AccessChain Data, 0, v1
//   Store v8, v7
//   Return
