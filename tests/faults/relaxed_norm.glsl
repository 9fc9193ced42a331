#version 450
// The squares are too large for the 16 bits that `mediump` may have.
layout(local_size_x = 16) in;
layout(binding = 0) writeonly buffer Out { float dst[]; };
layout(binding = 1) readonly buffer In { float src[]; };

void main() {
  ${"highp" if MENDED else "mediump"} float x = src[gl_GlobalInvocationID.x];
  dst[gl_GlobalInvocationID.x] = sqrt(x * x * 8.0); // finds warning non-finite
}
