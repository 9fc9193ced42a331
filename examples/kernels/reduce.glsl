#version 450
// Folds each row of a matrix into one value, with one work group for each row.
${define_required_extensions("buffer", DTYPE)}
#define PRECISION ${PRECISION}
#define SUM_T ${accum_scalar_type(DTYPE)}
#define COMBINE(X, Y) (${OPERATOR})

layout(local_size_x = ${GROUP}) in;

${layout_declare_buffer(B, "w", "t_out", DTYPE)}
${layout_declare_buffer(B, "r", "t_in", DTYPE)}
${layout_declare_spec_const(C, "int", "width", "64")}

shared SUM_T partial[${GROUP}];

void main() {
  const int lane = int(gl_LocalInvocationID.x);
  const int start = int(gl_WorkGroupID.x) * width;

  SUM_T value = ${NEUTRAL};
  for (int i = lane; i < width; i += ${GROUP}) {
    value = COMBINE(value, SUM_T(t_in[start + i]));
  }
  partial[lane] = value;
  $step = GROUP // 2
  $while step > 0:
    barrier();
    if (lane < ${step}) {
      partial[lane] = COMBINE(partial[lane], partial[lane + ${step}]);
    }
    $step //= 2
  if (lane == 0) {
    t_out[gl_WorkGroupID.x] = ${buffer_scalar_type(DTYPE)}(partial[0]);
  }
}
