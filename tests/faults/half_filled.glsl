#version 450
// Half of a shared array is never written.
layout(local_size_x = 16) in;
layout(binding = 0) writeonly buffer Out { float dst[]; };
layout(binding = 1) readonly buffer In { float src[]; };
shared float cells[32];

void main() {
  uint me = gl_LocalInvocationID.x;
  cells[me] = src[me];
  $if MENDED:
    cells[me + 16] = 0.0;
  barrier();
  dst[gl_GlobalInvocationID.x] = cells[2 * me]; // finds error undefined-value
}
