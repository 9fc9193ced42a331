# Four variants: scale_float, scale_int, rectify_float and rectify_int.
scale:
  parameter_names_with_default_values:
    TYPE: float
    RECTIFY: false
  generate_variant_forall:
    TYPE:
      - VALUE: float
      - VALUE: int
  shader_variants:
    - NAME: scale
    - NAME: rectify
      RECTIFY: true
