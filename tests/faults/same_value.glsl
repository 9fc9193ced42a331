#version 450
// Writes race even when all of them store one value.
layout(local_size_x = 16) in;
layout(binding = 0) writeonly buffer Out { float dst[]; };
layout(binding = 1) readonly buffer In { float src[]; };
shared float scale;

void main() {
  $if MENDED:
    if (gl_LocalInvocationID.x == 0)
  scale = src[0]; // finds warning same-value-race
  barrier();
  dst[gl_GlobalInvocationID.x] = scale;
}
