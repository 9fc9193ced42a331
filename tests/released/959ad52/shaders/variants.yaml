tile.comp:
  define_parameters: own
  defines: {"SCALE(x)": 2 * x}
  generate_variant_forall:
    FORMAT: [f32, i32]
  computed:
    TYPE: '{"f32": "float", "i32": "int"}[FORMAT]'
    BYTES: int(FORMAT[1:]) // 8
    OPTIMIZE: '"fast" if FORMAT == "i32" else "size"'
  spec_constants:
    - {0: 4, STEP: 1}
    - {0: 8, STEP: 1}
sky/base.vert: {program: sky, debug_info: names}
sky/base.frag: {program: sky}
