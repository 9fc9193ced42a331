#version 450
// A counter in a buffer is raised by many invocations.
layout(local_size_x = 16) in;
layout(binding = 0) buffer Out { uint bins[]; };
layout(binding = 1) readonly buffer In { float src[]; };

void main() {
  uint bin = uint(src[gl_GlobalInvocationID.x] > 0.5);
  $if MENDED:
    atomicAdd(bins[bin], 1);
  $else:
    bins[bin] += 1; // finds warning race
}
