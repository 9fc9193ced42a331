#version 450
#extension GL_KHR_cooperative_matrix : require
#extension GL_EXT_cooperative_matrix_maintenance1 : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer B { float16_t h[]; };
void main() {
  coopmat<float16_t, gl_ScopeSubgroup, 16, 8, gl_MatrixUseAccumulator> sums;
  coopMatLoad(sums, h, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
  coopmat<float16_t, gl_ScopeSubgroup, 8, 16, gl_MatrixUseB> turned;
  coopMatTransposeEXT(turned, sums);
  coopMatStore(turned, h, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
  coopmat<float16_t, gl_ScopeSubgroup, 16, 8, gl_MatrixUseA> left =
      coopmat<float16_t, gl_ScopeSubgroup, 16, 8, gl_MatrixUseA>(sums);
  coopMatStore(left, h, coopMatGetCoordinateEXT(left, 0).x, 16, gl_CooperativeMatrixLayoutRowMajor);
}
