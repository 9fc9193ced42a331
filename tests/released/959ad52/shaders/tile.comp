#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int STEP = 1;
layout(binding = 0) writeonly buffer Out { TYPE dst[]; };
layout(binding = 1) readonly buffer In { TYPE src[]; };
layout(push_constant) uniform Arguments { uint count; TYPE gain; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i < count) dst[i] = SCALE(src[i]) * gain + TYPE(BYTES * STEP);
}
