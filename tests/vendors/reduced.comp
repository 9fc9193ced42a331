#version 450
#include "matrices.glslh"
layout(binding = 1) readonly buffer In { float src[]; };

float larger(const in float a, const in float b) { return max(a, b); }
float plus(const in float a, const in float b) { return a + b; }
float below(const in uint row, const in uint column, const in float own, const in float other, const in float scale) {
  return column < row ? own * scale : other;
}

void main() {
  MATRIX(float, Accumulator) matrix, rows, columns;
  coopMatLoadTensorNV(matrix, src, 0, setTensorLayoutDimensionNV(createTensorLayoutNV(2), 32, 32));
  coopMatReduceNV(rows, matrix, gl_CooperativeMatrixReduceRowNV, larger);
  coopMatReduceNV(columns, matrix, gl_CooperativeMatrixReduceColumnNV, plus);
  coopMatPerElementNV(matrix, rows, below, columns, -2.0);
  store(matrix);
}
