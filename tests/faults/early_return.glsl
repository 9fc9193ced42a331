#version 450
// Invocations past the end leave before the barrier.
layout(local_size_x = 16) in;
layout(binding = 0) writeonly buffer Out { float dst[]; };
layout(binding = 1) readonly buffer In { float src[]; };
layout(push_constant) uniform Arguments { uint count; };
shared float row[16];

void main() {
  uint i = gl_GlobalInvocationID.x;
  $if not MENDED:
    if (i >= count) return;
  row[i % 16] = i < count ? src[i] : 0.0;
  barrier(); // finds warning divergent-barrier
  if (i < count) dst[i] = row[0];
}
