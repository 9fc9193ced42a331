// An index into push constants must be dynamically uniform, so the copy stays.
#version 450
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Given { float sizes[2]; };
float size_along(float own[2], uint axis) { return own[axis]; }
void main() {
  data[0] = size_along(sizes, gl_LocalInvocationIndex);
}
// ---- optimised
// function main()
//   variable param: [f32; 2u]
//   v1 = AccessChain Given, 0, 0u
//   v2 = Load v1
//   v3 = AccessChain param, 0
//   Store v3, v2
//   v4 = AccessChain Given, 0, 1u
//   v5 = Load v4
//   v6 = AccessChain param, 1
//   Store v6, v5
//   v7 = Load gl_LocalInvocationIndex
//   v8 = AccessChain param, v7
//   v9 = Load v8
//   v10 = AccessChain Data, 0, 0
//   Store v10, v9
//   Return
