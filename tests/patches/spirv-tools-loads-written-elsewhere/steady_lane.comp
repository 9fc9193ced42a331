#version 460
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };

void main() {
  v[gl_SubgroupInvocationID] = int(gl_SubgroupInvocationID);
}
