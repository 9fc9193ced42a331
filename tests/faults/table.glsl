#version 450
// An index goes one past a table.
layout(local_size_x = 16) in;
layout(binding = 0) writeonly buffer Out { float dst[]; };
layout(binding = 1) readonly buffer In { float src[]; };
const float WEIGHTS[3] = float[](0.25, 0.5, 0.25);

void main() {
  float sum = 0.0;
  for (uint tap = 0; tap ${"<" if MENDED else "<="} 3; tap++)
    sum += src[gl_GlobalInvocationID.x + tap] * WEIGHTS[tap]; // finds error out-of-range
  dst[gl_GlobalInvocationID.x] = sum;
}
