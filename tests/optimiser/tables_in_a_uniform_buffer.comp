// A copy of a uniform buffer is indexed in the buffer, whichever way the compiler copied it.
#version 450
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Given { uint n; float x; };
struct Shape { uint rank; vec4 sizes[2]; };
layout(binding = 1) uniform Uniforms { Shape shape; };
float size_along(Shape own, uint axis) { return own.sizes[axis / 4][axis % 4]; }
void main() {
  data[0] = size_along(shape, n);
}
// ---- optimised
// function main()
//   v1 = AccessChain Given, 0
//   v2 = Load v1
//   v3 = UDiv v2, 4u
//   v4 = UMod v2, 4u
//   v5 = AccessChain Uniforms, 0, 1u, v3, v4
//   v6 = Load v5
//   v7 = AccessChain Data, 0, 0
//   Store v7, v6
//   Return
// ---- optimised vulkan1.3
// function main()
//   v1 = AccessChain Given, 0
//   v2 = Load v1
//   v3 = UDiv v2, 4u
//   v4 = UMod v2, 4u
//   v5 = AccessChain Uniforms, 0, 1u, v3, v4
//   v6 = Load v5
//   v7 = AccessChain Data, 0, 0
//   Store v7, v6
//   Return
