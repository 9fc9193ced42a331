#version 450
#include "common/elements.glslh"

layout(set = 0, binding = 0) writeonly buffer Out { ${DTYPE} t_out[]; };
layout(set = 0, binding = 1) readonly buffer A { ${DTYPE} t_a[]; };
layout(set = 0, binding = 2) readonly buffer B { ${DTYPE} t_b[]; };
layout(push_constant) uniform Arguments { uint count; };

void main() {
  uint i = element();
  if (i < count) {
    t_out[i] = t_a[i] ${OPERATOR} t_b[i];
  }
}
