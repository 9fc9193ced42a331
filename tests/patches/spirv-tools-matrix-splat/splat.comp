#version 460
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { float v[]; };
#define Matrix coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>

Matrix load() {
  Matrix m;
  coopMatLoad(m, v, 64, 8, gl_CooperativeMatrixLayoutColumnMajor);
  return m;
}

void main() {
  Matrix filled = Matrix(load()[0]);
  coopMatStore(filled, v, 0, 8, gl_CooperativeMatrixLayoutColumnMajor);
}
