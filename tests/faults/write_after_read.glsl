#version 450
// Shared memory is used again while others may still read it.
layout(local_size_x = 16) in;
layout(binding = 0) writeonly buffer Out { float dst[]; };
layout(binding = 1) readonly buffer In { float src[]; };
shared float slots[16];

void main() {
  uint me = gl_LocalInvocationID.x;
  slots[me] = src[me];
  barrier();
  float first = slots[15 - me];
  $if MENDED:
    barrier();
  slots[me] = first * 2.0; // finds error race
  barrier();
  dst[gl_GlobalInvocationID.x] = slots[me ^ 1];
}
