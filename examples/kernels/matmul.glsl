#version 450
// The product of an m-by-k and a k-by-n matrix, both by rows. Each invocation makes one tile of the result.
${define_required_extensions("buffer", DTYPE)}
#define PRECISION ${PRECISION}
$SUM_T = accum_scalar_type(DTYPE)

layout(local_size_x = 8, local_size_y = 8) in;

${layout_declare_buffer(B, "w", "t_out", DTYPE)}
${layout_declare_buffer(B, "r", "t_a", DTYPE)}
${layout_declare_buffer(B, "r", "t_b", DTYPE)}
${layout_declare_ubo(B, "int", "m", "int", "n", "int", "k")}

/*
 * TILE_SIZE = (${TILE_N}, ${TILE_M}, 1)
 */
void main() {
  const int column = int(gl_GlobalInvocationID.x) * ${TILE_N};
  const int row = int(gl_GlobalInvocationID.y) * ${TILE_M};
  if (row >= m || column >= n) {
    return;
  }

  $for r in range(TILE_M):
    ${SUM_T} ${", ".join(f"sum{r}_{c} = 0" for c in range(TILE_N))};
  for (int i = 0; i < k; i++) {
    // A tile may hang over the edge: it reads the last row or column again, and stores only what is inside.
    $for c in range(TILE_N):
      const ${SUM_T} b${c} = ${SUM_T}(t_b[i * n + min(column + ${c}, n - 1)]);
    $for r in range(TILE_M):
      const ${SUM_T} a${r} = ${SUM_T}(t_a[min(row + ${r}, m - 1) * k + i]);
      $for c in range(TILE_N):
        sum${r}_${c} += a${r} * b${c};
  }
  $for r in range(TILE_M):
    $for c in range(TILE_N):
      if (row + ${r} < m && column + ${c} < n) {
        t_out[(row + ${r}) * n + column + ${c}] = ${buffer_scalar_type(DTYPE)}(sum${r}_${c});
      }
}
