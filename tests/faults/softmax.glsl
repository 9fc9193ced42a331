#version 450
// Large inputs overflow and very negative ones vanish, unless the largest is taken away first.
layout(local_size_x = 16) in;
layout(binding = 0) writeonly buffer Out { float dst[]; };
layout(binding = 1) readonly buffer In { float src[]; };

void main() {
  float a = src[0], b = src[1];
  float top = ${"max(a, b)" if MENDED else "0.0"};
  vec2 powers = exp(vec2(a, b) - top); // finds warning non-finite
  dst[gl_GlobalInvocationID.x] = powers.x / (powers.x + powers.y); // finds warning non-finite
}
