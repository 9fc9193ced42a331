//! Variant files: names, parameters and mistakes.

use serde_json::json;

use crate::project::{Project, shader};

fn names(variants: &str) -> Vec<String> {
    let listed = Project::with(&[("t.glsl", ""), ("t.yaml", variants)])
        .spvkiln("list .")
        .succeeds();
    listed.stdout.lines().map(str::to_owned).collect()
}

#[track_caller]
fn refused(variants: &str, texts: &[&str]) {
    Project::with(&[("t.glsl", &shader("")), ("t.yaml", variants)])
        .spvkiln("build . -o out")
        .fails_with(texts);
}

#[test]
fn suffixes_come_from_values_ranges_and_combinations() {
    let entry = |axes: &str| {
        format!("t:\n  generate_variant_forall:\n    {axes}\n  shader_variants:\n    - NAME: v\n")
    };
    assert_eq!(
        names(&entry(
            "A: [{VALUE: 2}, {VALUE: x, SUFFIX: y}, {VALUE: z, SUFFIX: ''}, {VALUE: no}]"
        )),
        ["v", "v_2", "v_False", "v_y"]
    );
    assert_eq!(
        names(&entry("A: [{RANGE: [1, 2]}, {RANGE: [5, 5], SUFFIX: n}]")),
        ["v_1", "v_2", "v_n_5"]
    );
    let combos = "combination1:\n      parameter_names: [A, B]\n      combos: [{parameter_values: [a, '']}, {parameter_values: [b, 1]}, {parameter_values: [c, 2], suffix: s}]";
    assert_eq!(names(&entry(combos)), ["v_a", "v_b_1", "v_s"]);
}

#[test]
fn a_variant_that_sets_a_parameter_leaves_its_axis_and_may_bring_axes_of_its_own() {
    let variants = "t:\n  generate_variant_forall: {A: [{VALUE: a}], B: [{VALUE: b}]}\n  shader_variants:\n    - NAME: all\n    - {NAME: fixed, A: z}\n    \
                    - {NAME: own, generate_variant_forall: {C: [{VALUE: c}]}}\n";
    assert_eq!(names(variants), ["all_a_b", "fixed_b", "own_c"]);
}

#[test]
fn values_reach_templates_as_python_values() {
    let variants = "t:\n  parameter_names_with_default_values:\n    A: no\n    B: '010'\n    C: 010\n    D: !!python/tuple [1, [x]]\n    E: ~\n    F: {k: 1.50}\n    G: 0xFFFFFFFFFFFFFFFF\n";
    let project = Project::with(&[
        (
            "t.glsl",
            "${A} ${B} ${C} ${D} ${E} ${F} ${G} ${NAME} ${VARIANT_NAME}\n",
        ),
        ("t.yaml", variants),
    ]);
    project.spvkiln("expand . -o text").succeeds();
    assert_eq!(
        project.read("text/t.glsl"),
        "False 010 8 (1, ['x']) None {'k': 1.5} 18446744073709551615 t t\n"
    );
}

#[test]
fn skip_if_leaves_variants_out_and_its_errors_point_at_it() {
    let variants = "t:\n  generate_variant_forall: {N: [{RANGE: [1, 4]}]}\n  skip_if: N % 2 == 0\n";
    assert_eq!(names(variants), ["t_1", "t_3"]);
    refused(
        &variants.replace("N %", "M %"),
        &["t.yaml:3", "'M' is not defined"],
    );
}

#[test]
fn define_parameters_makes_macros_and_null_makes_none() {
    let body =
        "#if ON && !OFF && !defined(UNSET)\nt_out[0] = VALUE;\n#else\n#error wrong\n#endif\nbroken";
    let variants = "t:\n  define_parameters: true\n  parameter_names_with_default_values: {'ON': true, 'OFF': false, UNSET: null, VALUE: 1.5}\n";
    let project = Project::with(&[
        ("t.glsl", &shader(&body.replace("broken", ""))),
        ("t.yaml", variants),
    ]);
    project.spvkiln("build . -o out").succeeds();
    project.write("t.glsl", shader(&body.replace("broken", "broken;")));
    project.spvkiln("build . -o out").fails_with(&["t.glsl:10"]);
}

#[test]
fn a_variant_chooses_its_level_target_and_subgroup_size() {
    let variants = "t:\n  shader_variants:\n    - NAME: a\n    - {NAME: b, OPTIMIZE: none, VK_VERSION: '1.3', SUBGROUP_SIZE: 32}\n    - {NAME: c, OPTIMIZE: false}\n";
    let project = Project::with(&[("t.glsl", &shader("")), ("t.yaml", variants)]);
    project.spvkiln("build . -o out -O size").succeeds();
    let chosen = |name| {
        ["optimization", "target_env", "required_subgroup_size"]
            .map(|key| project.variant(name)[key].clone())
    };
    assert_eq!(
        chosen("a"),
        [json!("size"), json!("vulkan1.1"), json!(null)]
    );
    assert_eq!(chosen("b"), [json!("none"), json!("vulkan1.3"), json!(32)]);
    assert_eq!(chosen("c")[0], "none");
    refused(
        &variants.replace("'1.3'", "2.0"),
        &["t.yaml:4", "VK_VERSION"],
    );
    refused(
        &variants.replace("32", "wide"),
        &["t.yaml:4", "SUBGROUP_SIZE"],
    );
}

#[test]
fn a_name_used_twice_names_both_places() {
    refused(
        "t:\n  shader_variants:\n    - NAME: a\n    - NAME: a\n",
        &["named `a`", "t.yaml:3", "t.yaml:4"],
    );
    Project::with(&[("a/t.glsl", ""), ("b/t.comp", "")])
        .spvkiln("list .")
        .fails_with(&["a/t.glsl", "b/t.comp"]);
    let entry = "t:\n  shader_variants: [{NAME: u}]\n";
    Project::with(&[("t.glsl", ""), ("u.glsl", ""), ("t.yaml", entry)])
        .spvkiln("list .")
        .fails_with(&["t.yaml:2", "u.glsl"]);
    Project::with(&[("t.glsl", ""), ("a.yaml", entry), ("b.yaml", entry)])
        .spvkiln("list .")
        .fails_with(&["a.yaml:1", "b.yaml:1"]);
}

#[test]
fn mistakes_name_their_line_and_what_was_meant() {
    let head = "t:\n  parameter_names_with_default_values:\n    STEP: 1\n";
    refused(
        &format!("{head}  shader_variants:\n    - NAME: a\n      SETP: 2\n"),
        &["t.yaml:6", "did you mean `STEP`?"],
    );
    refused(
        &format!("{head}  shader_variant: []\n"),
        &["t.yaml:4", "did you mean `shader_variants`?"],
    );
    refused(
        &format!("{head}    STEP: 2\n"),
        &["t.yaml:4", "t.yaml:3", "stands twice"],
    );
    refused(
        &format!("{head}  shader_variants:\n    - STEP: 2\n"),
        &["t.yaml:5", "`NAME` is missing"],
    );
    refused(
        &format!("{head}  generate_variant_forall:\n    A: [{{RANGE: [4, 1]}}]\n"),
        &["t.yaml:5", "RANGE"],
    );
    refused(
        &format!("{head}    B: !!python/object/apply:os.system [ls]\n"),
        &["t.yaml:4", "not supported"],
    );
    refused(&format!("{head}   B: [\n"), &["t.yaml:4", "invalid YAML"]);
    refused(
        "tt_other:\n  shader_variants: [{NAME: a}]\n",
        &["t.yaml:1", "no template named `tt_other`"],
    );
}

#[test]
fn a_name_cannot_lead_out_of_the_output_folder() {
    for name in ["../../x", "/tmp/x", "a\\\\b", "..", "", "a\\nb"] {
        refused(
            &format!("t:\n  shader_variants:\n    - NAME: \"{name}\"\n"),
            &["t.yaml:3", "name"],
        );
    }
}

#[test]
fn random_matrices_give_the_product_of_their_axes() {
    let (project, mut expected) = (Project::new(), Vec::new());
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let sizes: Vec<usize> = (0..3).map(|_| random.usize(1..4)).collect();
        let fixed = random.usize(..4);
        let axis = |axis: usize| match (axis + seed as usize) % 2 {
            0 => format!("    P{axis}: [{{RANGE: [1, {}]}}]\n", sizes[axis]),
            _ => format!(
                "    P{axis}: [{}]\n",
                (1..=sizes[axis])
                    .map(|value| format!("{{VALUE: {value}}}"))
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
        };
        let axes: String = (0..3).map(axis).collect();
        let entry = format!(
            "t{seed}:\n  parameter_names_with_default_values: {{P3: 0}}\n  generate_variant_forall:\n{axes}  shader_variants: [{{NAME: t{seed}, P{fixed}: 9}}]\n"
        );
        project.write(&format!("src/t{seed}.yaml"), entry);
        project.write(&format!("src/t{seed}.glsl"), "${P0}${P1}${P2}\n");
        let mut rows = vec![(format!("t{seed}"), String::new())];
        for (axis, &size) in sizes.iter().enumerate() {
            let choices: Vec<(String, usize)> = if axis == fixed {
                vec![(String::new(), 9)]
            } else {
                (1..=size)
                    .map(|value| (format!("_{value}"), value))
                    .collect()
            };
            rows = rows
                .iter()
                .flat_map(|(name, text)| {
                    choices.iter().map(move |(suffix, value)| {
                        (format!("{name}{suffix}"), format!("{text}{value}"))
                    })
                })
                .collect();
        }
        expected.extend(
            rows.into_iter()
                .map(|(name, text)| (format!("{name}.glsl"), format!("{text}\n").into_bytes())),
        );
    }
    project.spvkiln("expand src -o text").succeeds();
    let mut written = project.files("text");
    written.retain(|name, _| !name.starts_with('.'));
    crate::project::assert_same_files(&written, &expected.into_iter().collect());
}

#[test]
fn a_template_that_several_workers_share_keeps_its_order_its_errors_and_its_limit() {
    let values = Vec::from_iter((1000..1200).map(|value| value.to_string()));
    let entry = format!(
        "t: {{generate_variant_forall: {{N: [{}]}}}}",
        values.join(", ")
    );
    let expected = Vec::from_iter(values.iter().map(|value| format!("t_{value}")));
    assert_eq!(names(&entry), expected);
    let refuses = |template: &str, texts: &[&str]| {
        Project::with(&[("t.glsl", template), ("t.yaml", &entry)])
            .spvkiln("list .")
            .fails_with(texts);
    };
    refuses(
        "${1 // (N - 1070)}\n${1 // (N - 1199)}\n",
        &["t_1070", "t_1199"],
    );
    refuses("${' ' * (3 << 20)}\n", &["MiB in all"]);
}
