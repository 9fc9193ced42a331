#version 450
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(constant_id = 0) const int N = 1;
void main() {
  coopmat<int, gl_ScopeSubgroup, 8, 8, gl_MatrixUseA> a;
  coopmat<int, gl_ScopeSubgroup, 8, 8, gl_MatrixUseB> b;
  coopmat<int, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator> c;
  c = coopMatMulAdd(a, b, c, N);
}
