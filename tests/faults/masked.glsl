#version 450
// A row that is masked out misses a barrier.
layout(local_size_x = 16) in;
layout(binding = 0) writeonly buffer Out { float dst[]; };
layout(binding = 1) readonly buffer In { float src[]; };
shared float row[16];

void main() {
  uint me = gl_LocalInvocationID.x;
  row[me] = src[me];
  barrier();
  bool is_masked = row[3] < -1e20;
  if (${"true" if MENDED else "!is_masked"}) barrier();
  row[me] = is_masked ? 0.0 : 1.0; // finds warning race
  dst[gl_GlobalInvocationID.x] = row[me];
}
