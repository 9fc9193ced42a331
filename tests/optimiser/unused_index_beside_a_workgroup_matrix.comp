// The index of the invocation is still loaded, though nothing uses it, since a workgroup shares a matrix.
#version 450
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_NV_cooperative_matrix2 : require
layout(local_size_x = 128) in;
layout(binding = 0) buffer Data { float data[]; };
void main() {
  uint me = gl_LocalInvocationIndex;
  uint group = gl_WorkGroupID.x;
  coopmat<float, gl_ScopeWorkgroup, 16, 16, gl_MatrixUseAccumulator> tile;
  coopMatLoad(tile, data, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
  coopMatStore(tile, data, 256, 16, gl_CooperativeMatrixLayoutRowMajor);
}
// ---- optimised vulkan1.3
// function main()
//   v1 = Load gl_LocalInvocationIndex
//   v2 = AccessChain Data, 0, 0u
//   v3 = CooperativeMatrixLoadKHR v2, 0, 16u
//   v4 = AccessChain Data, 0, 256u
//   CooperativeMatrixStoreKHR v4, v3, 0, 16u
//   Return
