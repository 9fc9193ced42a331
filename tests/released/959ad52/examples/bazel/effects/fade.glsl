#version 450
#include "common/elements.glslh"

layout(set = 0, binding = 0) buffer Levels { ${DTYPE} levels[]; };
layout(push_constant) uniform Arguments { uint count; float amount; };

void main() {
  uint i = element();
  if (i < count) {
    levels[i] *= 1.0 - amount;
  }
}
