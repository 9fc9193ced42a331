#version 450
// Multiplies each element of a tensor by a factor.
${define_required_extensions(STORAGE, DTYPE)}
#define PRECISION ${PRECISION}
#define TEXEL_T ${texel_type(DTYPE)}
#define STORED_T ${texel_load_type(DTYPE, STORAGE)}
${define_active_storage_type(STORAGE)}
#include "tensor.glslh"

layout(local_size_x = 64) in;

${layout_declare_tensor(B, "w", "t_out", DTYPE, STORAGE, is_scalar_array=False)}
${layout_declare_tensor(B, "r", "t_in", DTYPE, STORAGE, is_scalar_array=False)}

layout(push_constant) uniform Arguments {
  int texels;
  float factor;
};

/*
 * REGISTER_FOR = ${("scale", ["catchall"]) if (DTYPE, STORAGE) == ("float", "buffer") else None}
 */
void main() {
  const int i = int(gl_GlobalInvocationID.x);
  if (i < texels) {
    STORE(t_out, i, LOAD(t_in, i) * factor);
  }
}
