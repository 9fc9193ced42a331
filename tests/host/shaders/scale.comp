#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const float FACTOR = 1.0;
layout(binding = 0) readonly buffer In { float src[]; };
layout(binding = 1) writeonly buffer Out { float dst[]; };
layout(binding = 2) uniform Settings { float bias; uvec2 shift; } settings;
layout(push_constant) uniform Arguments { uint count; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i < count) dst[i] = src[i + settings.shift.y] * FACTOR + settings.bias;
}
