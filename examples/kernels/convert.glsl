#version 450
// Converts each element of a buffer from one type to another.
${define_required_extensions("buffer", [IN_DTYPE, OUT_DTYPE])}
#define PRECISION ${PRECISION}

layout(local_size_x = 64) in;

${layout_declare_buffer(B, "w", "t_out", OUT_DTYPE)}
${layout_declare_buffer(B, "r", "t_in", IN_DTYPE)}

layout(push_constant) uniform Arguments {
  int count;
};

void main() {
  const int i = int(gl_GlobalInvocationID.x);
  if (i < count) {
    t_out[i] = ${buffer_scalar_type(OUT_DTYPE)}(t_in[i]);
  }
}
