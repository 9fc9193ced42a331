#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) buffer Out { int dst[]; };
layout(binding = 1) buffer Bin { int count; int items[]; } bins[4];
void main() {
  int i = int(gl_GlobalInvocationID.x);
  dst[i] = atomicAdd(bins[nonuniformEXT(i)].count, 1);
}
