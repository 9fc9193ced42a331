#version 450

// A line that starts with a dollar sign is Python, and scale.yaml gives the parameters.
layout(local_size_x = 64) in;

layout(set = 0, binding = 0) writeonly buffer Out { ${TYPE} t_out[]; };
layout(set = 0, binding = 1) readonly buffer In { ${TYPE} t_in[]; };
layout(push_constant) uniform Arguments {
  uint count;
  ${TYPE} factor;
};

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i >= count) {
    return;
  }
  $if RECTIFY:
    t_out[i] = max(t_in[i] * factor, ${TYPE}(0));
  $else:
    t_out[i] = t_in[i] * factor;
}
