#version 450
#include "matrices.glslh"
layout(binding = 1) readonly buffer In { float16_t src[]; };

// A slice that hangs over the edge, times the transpose of the whole.
void main() {
  tensorLayoutNV<2, gl_CooperativeMatrixClampModeConstantNV> whole = createTensorLayoutNV(2, gl_CooperativeMatrixClampModeConstantNV);
  whole = setTensorLayoutDimensionNV(whole, 32, 32);
  whole = setTensorLayoutClampValueNV(whole, 0x4000);
  MATRIX(float16_t, A) left;
  MATRIX(float16_t, B) right;
  coopMatLoadTensorNV(left, src, 0, sliceTensorLayoutNV(whole, 3, 32, 8, 32));
  coopMatLoadTensorNV(right, src, 0, whole, createTensorViewNV(2, false, 1, 0));
  store(coopMatMulAdd(left, right, MATRIX(float, Accumulator)(0.5)));
}
