#version 450
// The first element has no neighbour on its left.
layout(local_size_x = 16) in;
layout(binding = 0) writeonly buffer Out { float dst[]; };
layout(binding = 1) readonly buffer In { float src[]; };

void main() {
  int i = int(gl_GlobalInvocationID.x);
  float left = src[i - 1]; // finds error out-of-range
  dst[i] = ${"i > 0 ? src[i] - left : 0.0" if MENDED else "src[i] - left"};
}
