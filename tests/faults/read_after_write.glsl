#version 450
// Each invocation reads what its neighbour wrote. The host sets the size of the workgroup.
layout(local_size_x_id = 0) in;
layout(binding = 0) writeonly buffer Out { float dst[]; };
layout(binding = 1) readonly buffer In { float src[]; };
shared float ring[gl_WorkGroupSize.x];

void main() {
  uint me = gl_LocalInvocationID.x;
  ring[me] = src[gl_GlobalInvocationID.x];
  $if MENDED:
    barrier();
  dst[gl_GlobalInvocationID.x] = ring[(me + 1) % gl_WorkGroupSize.x]; // finds warning race
}
