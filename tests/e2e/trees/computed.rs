//! Axes that are plain lists, `computed`, and the settings of an entry.

use serde_json::json;

use crate::project::{Project, shader};

fn with_entry(body: &str, entry: &str) -> Project {
    Project::with(&[
        ("s/k.comp", &shader(body)),
        ("s/k.yaml", &format!("k:\n{entry}")),
    ])
}

#[test]
fn a_plain_list_is_an_axis_whose_values_keep_their_types() {
    let project = with_entry(
        "// ${TYPE} ${TILE} ${FAST}",
        "  generate_variant_forall:\n    TYPE: [f32, {VALUE: f16, SUFFIX: half}]\n    TILE: [[2, 4]]\n    FAST: [1.5]",
    );
    project.spvkiln("build s -o out --deny-warnings").succeeds();
    assert_eq!(project.variant_names(), ["k_f32_2_4_1.5", "k_half_2_4_1.5"]);
    assert_eq!(
        project.variant("k_half_2_4_1.5")["parameters"],
        json!({"TYPE": "f16", "TILE": [2, 4], "FAST": 1.5})
    );
}

#[test]
fn computed_values_follow_each_other_and_reach_macros_python_and_built_in_parameters() {
    let project = with_entry(
        "t_out[BYTES] = ${BITS};",
        r#"
  define_parameters: own
  generate_variant_forall: {TYPE: [f32, bf16, none]}
  computed:
    BYTES: BITS // 8
    BITS: int(TYPE[-2:])
    OPTIMIZE: '"none" if BITS == 16 else "size"'
  skip_if: TYPE == "none"
  shader_variants: [{NAME: k}, {NAME: wide, TYPE: f32, BITS: 64}]"#,
    );
    for _from_the_cache_too in 0..2 {
        project.spvkiln("build s -o out --deny-warnings").succeeds();
        assert_eq!(project.variant_names(), ["k_bf16", "k_f32", "wide"]);
        for (name, bytes, level) in [
            ("k_bf16", 2, "none"),
            ("k_f32", 4, "size"),
            ("wide", 8, "size"),
        ] {
            let variant = project.variant(name);
            assert_eq!(
                (&variant["parameters"]["BYTES"], &variant["optimization"]),
                (&json!(bytes), &json!(level))
            );
        }
    }
    project.spvkiln("expand s -o text").succeeds();
    let text = project.read("text/k_bf16.glsl");
    assert!(
        text.contains("#define BYTES 2") && text.contains("= 16;") && !text.contains("OPTIMIZE"),
        "{text}"
    );

    project.edit("s/k.yaml", "BITS // 8", "BITS // 4");
    project.spvkiln("build s -o out").succeeds();
    assert_eq!(project.variant("k_f32")["parameters"]["BYTES"], 8);
}

#[test]
fn a_templates_spelling_in_a_variant_file_is_answered_with_the_computed_one() {
    let entry = |name| {
        format!(
            "  generate_variant_forall: {{TYPE: [f32]}}\n  parameter_names_with_default_values:\n    {name}: ${{\"none\" if TYPE else \"size\"}}"
        )
    };
    with_entry("", &entry("OPTIMIZE"))
        .spvkiln("build s -o out")
        .fails_with(&[
            "k.yaml:4",
            r#"`computed: {OPTIMIZE: '"none" if TYPE else "size"'}`"#,
        ]);
    with_entry("// ${OWN} ${TYPE}", &entry("OWN"))
        .spvkiln("build s -o out --deny-warnings")
        .fails_with(&["k.yaml:4", "`computed: {OWN:"]);
}

#[test]
fn mistakes_are_reported_at_their_line() {
    for (lines, message) in [
        (
            "computed: {A: B + 1, B: A + 1}",
            "`A`, `B` are computed from each other",
        ),
        ("computed: {N: 2}", "`N` is both an axis and computed"),
        ("computed: {NAME: N}", "`NAME` cannot be computed"),
        ("computed: {A: 1 // (N - 1)}", "ZeroDivisionError"),
        ("computed: {A: M}", "'M' is not defined"),
        ("computed: {A: 'N +'}", "SyntaxError"),
        ("computed: {A: len}", "a parameter cannot hold"),
        ("computed: {A: 2 ** 64}", "must fit in 64 bits"),
        ("computed: {A: '(x := []).append(x) or x'}", "too large"),
        ("computed: {A: [1]}", "one Python expression"),
        ("computed: {A: '${N}'}", "remove the `${`"),
        ("computed: {OPTIMIZE: N}", "OPTIMIZE"),
        ("computed: [A]", "must be a mapping"),
        ("stage: vertx", "vertx"),
        ("language: glls", "glls"),
        ("debug_info: all", "debug_info"),
        ("defines: [A]", "must be a mapping"),
        (
            "compiler_args: [-O]",
            "the built-in compiler takes no arguments",
        ),
        ("program: [1]", "give a name"),
    ] {
        with_entry(
            "// ${N}",
            &format!("  generate_variant_forall: {{N: [1]}}\n  {lines}"),
        )
        .spvkiln("build s -o out")
        .fails_with(&[message, "k.yaml:3"]);
    }
}

#[test]
fn a_parameter_with_the_name_of_a_setting_stays_a_parameter() {
    let project = with_entry(
        "t_out[${stage}] = ${program};",
        "  parameter_names_with_default_values: {stage: 1, program: 2}\n  shader_variants: [{NAME: k, stage: 3}]",
    );
    project.spvkiln("build s -o out --deny-warnings").succeeds();
    assert_eq!(
        project.variant("k")["parameters"],
        json!({"stage": 3, "program": 2})
    );
}
