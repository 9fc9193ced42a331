#version 450
// The first elements come from before the start.
layout(local_size_x = 16) in;
layout(binding = 0) writeonly buffer Out { float dst[]; };
layout(binding = 1) readonly buffer In { float src[]; };
layout(push_constant) uniform Settings { int total; int by; };

void main() {
  int at = int(gl_GlobalInvocationID.x);
  if (at >= total) return;
  dst[at] = src[${"(at + by)" if MENDED else "(at - by)"} % total]; // finds warning undefined-result
}
