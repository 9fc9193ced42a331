#version 450
// One component of a sum starts from nothing.
layout(local_size_x = 16) in;
layout(binding = 0) writeonly buffer Out { float dst[]; };
layout(binding = 1) readonly buffer In { float src[]; };

void main() {
  vec2 sums;
  sums.x = 0.0;
  $if MENDED:
    sums.y = 0.0;
  sums.x += src[0];
  sums.y += src[1]; // finds error undefined-value
  dst[gl_GlobalInvocationID.x] = sums.x * sums.y;
}
