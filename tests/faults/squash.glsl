#version 450
// Some drivers work out tanh from exponentials.
layout(local_size_x = 16) in;
layout(binding = 0) writeonly buffer Out { float dst[]; };
layout(binding = 1) readonly buffer In { float src[]; };

void main() {
  float x = src[gl_GlobalInvocationID.x];
  dst[gl_GlobalInvocationID.x] = tanh(${"clamp(x, -10.0, 10.0)" if MENDED else "x"}); // finds warning non-finite
}
