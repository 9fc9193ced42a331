#version 450
// Nothing keeps a count within an array.
layout(local_size_x = 16) in;
layout(binding = 0) writeonly buffer Out { float dst[]; };
layout(binding = 1) readonly buffer In { float src[]; };
layout(push_constant) uniform Settings { uint dim; };

void main() {
  float kept[48];
  uint count = ${"min(dim, 48)" if MENDED else "dim"};
  for (uint k = 0; k < count; k++) kept[k] = src[k]; // finds warning out-of-range
  dst[gl_GlobalInvocationID.x] = kept[0];
}
