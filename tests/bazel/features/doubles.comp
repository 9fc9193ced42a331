#version 450
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Out { double t_out[]; };

void main() {
  t_out[gl_GlobalInvocationID.x] = 1.5 + gl_GlobalInvocationID.x;
}
