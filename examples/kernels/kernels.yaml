scale:
  parameter_names_with_default_values:
    DTYPE: float
    STORAGE: buffer
  generate_variant_forall:
    DTYPE: &floats
      - VALUE: float
      - VALUE: half
    STORAGE: &storages
      - VALUE: buffer
      - VALUE: texture2d
      - VALUE: texture3d
  shader_variants:
    - NAME: scale

unary:
  parameter_names_with_default_values:
    OPERATOR: X
  generate_variant_forall:
    DTYPE: *floats
    STORAGE: *storages
  shader_variants:
    - {NAME: abs, OPERATOR: abs(X)}
    - {NAME: exp, OPERATOR: exp(X)}
    - {NAME: floor, OPERATOR: floor(X)}
    - {NAME: negate, OPERATOR: -X}
    - {NAME: relu, OPERATOR: "max(X, 0.0)"}
    - {NAME: sigmoid, OPERATOR: 1.0 / (1.0 + exp(-X))}
    - {NAME: square, OPERATOR: X * X}
    - {NAME: tanh, OPERATOR: "tanh(clamp(X, -15.0, 15.0))"}

binary:
  parameter_names_with_default_values:
    OPERATOR: X
  generate_variant_forall:
    DTYPE: &numbers
      - VALUE: float
      - VALUE: half
      - VALUE: int32
      - VALUE: int8
    STORAGE: *storages
  shader_variants:
    - {NAME: add, OPERATOR: X + Y}
    - {NAME: subtract, OPERATOR: X - Y}
    - {NAME: multiply, OPERATOR: X * Y}
    - {NAME: minimum, OPERATOR: "min(X, Y)"}
    - {NAME: maximum, OPERATOR: "max(X, Y)"}

convert:
  generate_variant_forall:
    IN_DTYPE: &types
      - VALUE: float
      - VALUE: half
      - VALUE: int32
      - VALUE: int16
      - VALUE: int8
      - VALUE: uint8
    OUT_DTYPE: *types
  skip_if: IN_DTYPE == OUT_DTYPE
  shader_variants:
    - NAME: convert

matmul:
  generate_variant_forall:
    DTYPE:
      - VALUE: float
      - VALUE: half
      - VALUE: int32
    TILE_M:
      - RANGE: [1, 4]
    TILE_N:
      - VALUE: 1
      - VALUE: 2
      - VALUE: 4
  shader_variants:
    - NAME: matmul

reduce:
  parameter_names_with_default_values:
    OPERATOR: X + Y
    NEUTRAL: SUM_T(0)
  generate_variant_forall:
    DTYPE: *numbers
    GROUP:
      - VALUE: 16
      - VALUE: 32
      - VALUE: 64
  shader_variants:
    - NAME: reduce_sum
    - {NAME: reduce_min, OPERATOR: "min(X, Y)", NEUTRAL: "SUM_T(t_in[start])"}
    - {NAME: reduce_max, OPERATOR: "max(X, Y)", NEUTRAL: "SUM_T(t_in[start])"}

tonemap_frag:
  parameter_names_with_default_values:
    CURVE: X
  shader_variants:
    - {NAME: tonemap_clamp, CURVE: "min(X, 1.0)"}
    - {NAME: tonemap_reinhard, CURVE: X / (1.0 + X)}
