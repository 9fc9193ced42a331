#version 460
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Layer { float v[]; } layer[4];

void main() {
  [[unroll]] for (uint k = 0; k < 3; k++) layer[nonuniformEXT(gl_LocalInvocationIndex + k)].v[0] = 1;
}
