#version 450
#include "common/elements.glslh"

layout(set = 0, binding = 0) writeonly buffer Out { ${DTYPE} t_out[]; };
layout(set = 0, binding = 1) readonly buffer In { ${DTYPE} t_in[]; };
layout(push_constant) uniform Arguments { uint count; ${DTYPE} factor; };

void main() {
  uint i = element();
  if (i < count) {
    t_out[i] = t_in[i] * factor;
  }
}
