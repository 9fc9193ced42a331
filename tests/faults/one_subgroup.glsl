#version 450
// The sum is whole only where the workgroup is one subgroup.
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 32) in;
layout(binding = 0) writeonly buffer Out { float dst[]; };
layout(binding = 1) readonly buffer In { float src[]; };
shared float parts[32];

void main() {
  float total = subgroupAdd(src[gl_GlobalInvocationID.x]); // finds warning subgroup
  $if MENDED:
    if (subgroupElect()) parts[gl_SubgroupID] = total;
    barrier();
    total = 0.0;
    for (uint part = 0; part < gl_NumSubgroups; part++) total += parts[part];
  dst[gl_GlobalInvocationID.x] = total;
}
