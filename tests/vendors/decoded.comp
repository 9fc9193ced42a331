#version 450
#include "matrices.glslh"
layout(binding = 1) readonly buffer In { uint src[]; };
layout(buffer_reference, scalar, buffer_reference_align = 4) buffer Block { uint base; uint step; };

float decode(const in Block block, const in uint blockPlace[2], const in uint place[2]) {
  return float(block.base + block.step * place[1] + 1000 * blockPlace[0]);
}

void main() {
  tensorLayoutNV<2> blocks = setTensorLayoutBlockSizeNV(createTensorLayoutNV(2), 1, 16);
  MATRIX(float, Accumulator) matrix;
  coopMatLoadTensorNV(matrix, src, 0, setTensorLayoutDimensionNV(blocks, 32, 32), decode);
  store(matrix);
}
