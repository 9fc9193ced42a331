#version 450
// An unsigned counter is never below zero.
layout(local_size_x = 16) in;
layout(binding = 0) writeonly buffer Out { float dst[]; };
layout(binding = 1) readonly buffer In { float src[]; };

void main() {
  float sum = 0.0;
  for (${"int" if MENDED else "uint"} tap = 3; tap >= 0; tap--) sum += 1.0; // finds warning endless-loop
  dst[gl_GlobalInvocationID.x] = sum;
}
