#version 450
// A workgroup has more invocations than a word has bits.
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Out { float dst[]; };
layout(binding = 1) readonly buffer In { float src[]; };

void main() {
  uint bit = 1u << (gl_LocalInvocationID.x${" % 32" if MENDED else ""}); // finds error overlong-shift
  dst[gl_GlobalInvocationID.x] = float(bit);
}
