scale:
  parameter_names_with_default_values:
    DTYPE: float
  generate_variant_forall:
    DTYPE:
      - VALUE: float
      - VALUE: int
  shader_variants:
    - NAME: scale

binary:
  parameter_names_with_default_values:
    DTYPE: float
    OPERATOR: "+"
  generate_variant_forall:
    DTYPE:
      - VALUE: float
      - VALUE: int
  shader_variants:
    - NAME: add
    - NAME: subtract
      OPERATOR: "-"
