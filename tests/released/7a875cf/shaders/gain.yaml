.types: &types
  TYPE: [{VALUE: float}, {VALUE: int, SUFFIX: whole}]
gain:
  parameter_names_with_default_values: {SIGN: 1, UNREAD: !!python/tuple [1, no]}
  generate_variant_forall: *types
  skip_if: SIGN < 0 and TYPE == "int"
  shader_variants:
    - NAME: gain
    - {NAME: invert, SIGN: -1, OPTIMIZE: none}
