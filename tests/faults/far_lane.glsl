#version 450
// Lane 20 is not there on a device with small subgroups.
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 128) in;
layout(binding = 0) writeonly buffer Out { float dst[]; };
layout(binding = 1) readonly buffer In { float src[]; };

void main() {
  float value = src[gl_GlobalInvocationID.x];
  $if MENDED:
    float step = subgroupShuffle(value, gl_SubgroupInvocationID ^ 1);
  $else:
    float step = subgroupShuffle(value, gl_SubgroupInvocationID ^ 20); // finds warning subgroup
  dst[gl_GlobalInvocationID.x] = step;
}
