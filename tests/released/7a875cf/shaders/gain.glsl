#version 450
#include "gain.glslh"
/*
 * TILE_SIZE = (2, 1, 1)
 * WEIGHT_STORAGE = BUFFER
 * REGISTER_FOR = ('${VARIANT_NAME}', ['${TYPE}'])
 */
layout(local_size_x = 4) in;
layout(constant_id = 3) const int offset = 0;
layout(set = 0, binding = 0) writeonly buffer Out { ${TYPE} t_out[]; };
layout(set = 0, binding = 1) readonly buffer In { ${TYPE} t_in[]; };
layout(push_constant) uniform Arguments { ${TYPE} factor; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  $if SIGN < 0:
    t_out[i] = -t_in[i] * factor + ${"%s(offset + BIAS)" % TYPE};
  $else:
    t_out[i] = t_in[i] * factor + ${f"{TYPE}(offset + BIAS)"};
}
