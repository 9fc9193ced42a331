#version 450
// A size of zero means that there is no mask, but the remainder is taken first.
layout(local_size_x = 16) in;
layout(binding = 0) writeonly buffer Out { float dst[]; };
layout(binding = 1) readonly buffer In { float src[]; };
layout(push_constant) uniform Arguments { uint mask_rows; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  uint row = i % ${"max(mask_rows, 1)" if MENDED else "mask_rows"}; // finds warning division-by-zero
  dst[i] = mask_rows > 0 ? src[row] : 0.0;
}
