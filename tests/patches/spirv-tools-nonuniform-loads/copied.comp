#version 460
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };
layout(binding = 1) readonly buffer Shelf { int items[4]; } shelf[2];

void main() {
  int copy[4] = shelf[nonuniformEXT(gl_LocalInvocationIndex)].items;
  v[0] = copy[v[0]];
}
