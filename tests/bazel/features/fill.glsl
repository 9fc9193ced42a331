#version 450
#include "gain_3.glslh"
#include "generated.glslh"
#include "included.glsl"
#include "side.glslh"

layout(local_size_x = ${GROUP}) in;
layout(set = 0, binding = 0) buffer Out { ${DTYPE} t_out[]; };

void main() {
  t_out[index()] = ${DTYPE}(${twice(AMOUNT)} * GAIN * SIDE * ${WIDTH} + OFFSET);
}
