integers:
  parameter_names_with_default_values: {SIGN: int, BITS: 32}
  generate_variant_forall:
    SIGN: [{VALUE: int}, {VALUE: uint}]
    BITS: [{VALUE: 8}, {VALUE: 16}, {VALUE: 32}, {VALUE: 64}]
  shader_variants: [{NAME: integers}]
floats:
  parameter_names_with_default_values: {BITS: 32}
  generate_variant_forall:
    BITS: [{VALUE: 16}, {VALUE: 32}, {VALUE: 64}]
  shader_variants: [{NAME: floats}]
layouts:
  parameter_names_with_default_values: {RULES: std430, ORDER: column_major}
  generate_variant_forall:
    RULES: [{VALUE: std140}, {VALUE: std430}, {VALUE: scalar}]
    ORDER: [{VALUE: column_major}, {VALUE: row_major}]
  shader_variants: [{NAME: layouts}]
texels:
  parameter_names_with_default_values: {FORMAT: rgba8}
  generate_variant_forall:
    FORMAT: [{VALUE: rgba8}, {VALUE: rgba8_snorm}, {VALUE: rg16f}, {VALUE: r32f}, {VALUE: rgba8i}, {VALUE: rgba16ui}]
  shader_variants: [{NAME: texels}]
