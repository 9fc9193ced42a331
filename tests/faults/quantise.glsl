#version 450
// The clamp comes after the conversion, which is too late.
layout(local_size_x = 16) in;
layout(binding = 0) writeonly buffer Out { float dst[]; };
layout(binding = 1) readonly buffer In { float src[]; };

void main() {
  float scaled = ${"max" if MENDED else "min"}(src[gl_GlobalInvocationID.x] * 15.0, ${0.0 if MENDED else 99.0});
  dst[gl_GlobalInvocationID.x] = float(min(uint(scaled), 15u)); // finds warning undefined-result
}
