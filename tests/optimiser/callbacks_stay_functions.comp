// A function that a cooperative matrix calls stays one, and is inlined where it is called directly. Only the private
// variable that it reads stays global.
#version 450
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_NV_cooperative_matrix2 : require
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Given { uint n; float x; };
float shift, own;
float shifted(const in uint row, const in uint column, const in float value) { return value + shift; }
void main() {
  shift = x;
  own = x + 1.0;
  coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> tile;
  coopMatLoad(tile, data, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
  coopMatPerElementNV(tile, tile, shifted);
  coopMatStore(tile, data, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
  data[256] = shifted(0, 0, own);
}
// ---- optimised vulkan1.3
// function main()
//   v1 = AccessChain Given, 1
//   v2 = Load v1
//   Store shift, v2
//   v3 = FAdd v2, 1.0
//   v4 = AccessChain Data, 0, 0u
//   v5 = CooperativeMatrixLoadKHR v4, 0, 16u
//   v6 = CooperativeMatrixPerElementOpNV v5, shifted
//   CooperativeMatrixStoreKHR v4, v6, 0, 16u
//   v7 = Load shift
//   v8 = FAdd v3, v7
//   v9 = AccessChain Data, 0, 256
//   Store v9, v8
//   Return
// function shifted(v10: u32, v11: u32, v12: f32)
//   v13 = Load shift
//   v14 = FAdd v12, v13
//   ReturnValue v14
