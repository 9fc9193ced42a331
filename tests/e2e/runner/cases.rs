//! Case files: what they can say, and what is said of a wrong one.

use super::{DOUBLE, assert_result, built, result, spvkiln, test};
use crate::project::{Project, Run, run, shader, shader_with};

const CASE: &str = "- name: doubles
  variants: dou*
  push: {count: 4, factor: 2.0}
  inputs: {t_in: [1, 2, 3, 4]}
  expect: {t_out: [2, 4, 6, 8]}
";

fn with_cases(project: &Project, text: impl AsRef<[u8]>) -> Run {
    project.write("c.test.yaml", text);
    test(project, "--cases c.test.yaml")
}

#[test]
fn a_mismatch_shows_indexes_both_values_and_a_command_that_repeats_it() {
    let project = built(&[("double.glsl", DOUBLE), ("other.glsl", &shader(""))]);
    with_cases(&project, CASE)
        .succeeds()
        .says("1 checked by a case");
    with_cases(&project, CASE.replace("[2, 4, 6, 8]", "[2, 5, 6, 8, 0]")).fails_with(&[
        "case `doubles` (c.test.yaml:1:3): 2 of 5 values of t_out differ",
        "t_out[1]: expected 5.0, got 4.0",
        "(not written)",
    ]);
    let repeat = result(&project, "double")["repeat"]
        .as_str()
        .unwrap()
        .replace("spvkiln ", "");
    run(&mut spvkiln(&project, &repeat))
        .fails_with(&["t_out[1]: expected 5.0", "tested 1 variant in"]);
}

#[test]
fn an_expression_is_checked_over_many_invocations() {
    let project = built(&[("double.glsl", DOUBLE)]);
    let case = "- name: many
  variants: double
  dispatch: [count // 4]
  push: {count: 100000, factor: 0.5}
  inputs: {t_in: {range: [0, count]}}
  expect: {t_out: 'EXPECTED'}";
    with_cases(&project, case.replace("EXPECTED", "t_in[i] * factor")).succeeds();
    with_cases(
        &project,
        case.replace("EXPECTED", "i / 2 + int(i == 99999)"),
    )
    .fails_with(&[
        "1 of 100000 values",
        "t_out[99999]: expected 50000.5, got 49999.5",
    ]);
}

#[test]
fn values_are_typed_and_placed_by_reflection() {
    let source = "#version 450
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(local_size_x_id = 0) in;
        layout(constant_id = 1) const bool NEGATE = false;
        struct Point { vec3 at; int8_t sign; };
        layout(binding = 0) uniform Settings { layout(row_major) mat2 turn; float weights[2]; } settings;
        layout(binding = 1) readonly buffer Points { uint64_t big; Point points[]; };
        layout(binding = 2) buffer Sums { uint64_t next; uint total; f16vec3 moved[]; } sums;
        void main() {
          uint i = gl_LocalInvocationID.x;
          vec3 at = vec3(settings.turn * points[i].at.xy, settings.weights[i]) * float(points[i].sign);
          sums.moved[i] = f16vec3(NEGATE ? -at : at);
          sums.next = big + 1;
          atomicAdd(sums.total, points.length());
        }";
    let case = "- name: layouts
  variants: mixed
  spec: {0: 2, NEGATE: true}
  inputs:
    settings: {turn: [[1, 2], [3, 4]], weights: [10, 20]}
    big: 18446744073709551000
    points: [[1, 0, 0, 1], [0, 1, 0, -1]]
  expect:
    sums.next: big + 1
    total: 4
    moved: [[-1, -2, -10], [3, 4, 'settings.weights[1]']]";
    let project = built(&[("mixed.glsl", source)]);
    with_cases(&project, case).succeeds();
    with_cases(&project, case.replace("big + 1", "big + 2"))
        .fails_with(&["expected 18446744073709551002, got 18446744073709551001"]);
}

#[test]
fn images_have_extents_coordinates_and_filters() {
    let source = "#version 450
        layout(binding = 0, rgba8) uniform writeonly image2D picture;
        layout(binding = 1) uniform sampler2D ramp;
        void main() {
          ivec2 at = ivec2(gl_GlobalInvocationID);
          imageStore(picture, at, vec4(vec2(at) / 4, texture(ramp, vec2(0.5)).r, 2));
        }";
    let case = "- name: paints
  variants: paint
  dispatch: [3, 2]
  filter: linear
  sizes: {picture: [3, 2]}
  inputs: {ramp: [[0, 0, 0, 0], [0.8, 0, 0, 0]]}
  expect: {picture: '[x / 4, y / 4, 0.4, 1][c]'}";
    let project = built(&[("paint.glsl", source)]);
    with_cases(&project, case).succeeds();
    with_cases(
        &project,
        case.replace("'[x / 4, y / 4, 0.4, 1][c]'", "[0, 0, 102, 255]"),
    )
    .fails_with(&["102 does not fit"]);
    with_cases(&project, case.replace("linear", "nearest"))
        .fails_with(&["6 of 24 values", "picture[14] (x=0, y=1, z=0, c=2)"]);
}

#[test]
fn a_wrong_case_is_an_error_with_its_line_and_cause() {
    let project = built(&[("double.glsl", DOUBLE)]);
    let wrong: &[(&str, &str, &[&str])] = &[
        (
            "dou*",
            "doubel",
            &[
                "`doubel` in case `doubles` matches no variant",
                "c.test.yaml:2",
                "did you mean `double`",
            ],
        ),
        (
            "t_in:",
            "t_im:",
            &[
                "there is no resource `t_im`",
                "c.test.yaml:4:12",
                "did you mean `t_in`",
            ],
        ),
        (
            "factor:",
            "gain:",
            &["there is no push constant `gain`", "it has count, factor"],
        ),
        (
            "  push",
            "  spec: {3: 1}\n  push",
            &["there is no specialisation constant `3`"],
        ),
        (
            "  push",
            "  where: 1 > 2\n  push",
            &["no variant for which `where` holds"],
        ),
        (
            "expect:",
            "expects:",
            &["unknown key `expects`", "c.test.yaml:5"],
        ),
        ("{t_out:", "{t_in:", &["the shader cannot write `t_in`"]),
        ("[2, 4, 6, 8]", "[]", &["`t_out` has no values"]),
        ("[2, 4, 6, 8]", "[2, 4", &["c.test.yaml:5"]),
        (
            "  push",
            "  inputs: {}\n  push",
            &["the key `inputs` stands twice"],
        ),
        (
            "count: 4",
            "count: -1",
            &["-1 does not fit the type uint32", "c.test.yaml:3"],
        ),
        (
            "count: 4",
            "count: [4, 5]",
            &["2 values, but there is room for 1"],
        ),
        (
            "[2, 4, 6, 8]",
            "'t_in[i + 1]'",
            &["IndexError", "c.test.yaml:5"],
        ),
        ("[2, 4, 6, 8]", "'\"text\"'", &["not a number"]),
        (
            "[1, 2, 3, 4]",
            "{values: 1, count: 5000000}",
            &["the limit of 4194304"],
        ),
        (
            "[1, 2, 3, 4]",
            "{range: [0, 1, 0]}",
            &["the length of the range"],
        ),
        ("[1, 2, 3, 4]", "{random: [0, 1]}", &["give it a `count`"]),
        (
            "  push",
            "  tolerance: {abs: .nan}\n  push",
            &["not a tolerance"],
        ),
        (
            "[1, 2, 3, 4]",
            "[1 -2 -3 4]",
            &["need commas", "c.test.yaml:4:19"],
        ),
        ("[2, 4, 6, 8]", "[5e39]", &["does not fit the type float32"]),
        (
            "  push",
            "  tolerance: {abs: {x: 1e9}}\n  push",
            &["a tolerance is one number"],
        ),
        (
            "  push",
            "  tolerance: 0.1\n  push",
            &["the keys here are abs, rel, ulp"],
        ),
        ("dou*", "*le", &["needs quotes"]),
        (
            "{t_in: [1, 2, 3, 4]}\n  expect",
            "\n    t_in: [1]\n    expect",
            &["indented too far", "c.test.yaml:6"],
        ),
        ("  push", "  dispatch: [0]\n  push", &["0 is not a count"]),
    ];
    for (old, new, messages) in wrong {
        with_cases(&project, CASE.replace(old, new)).fails_with(messages);
    }
    with_cases(&project, "# nothing yet\n").fails_with(&["holds no case"]);
    test(&project, "--cases src").fails_with(&["there is no *.test.yaml"]);
    let doubling: String = (1..40)
        .map(|n| format!("- &a{n} [*a{0}, *a{0}]\n", n - 1))
        .collect();
    with_cases(&project, format!("- &a0 [1]\n{doubling}"))
        .fails_with(&["over the limit of 1000000 values"]);
}

#[test]
fn an_expression_that_never_ends_fails_its_variant() {
    let project = built(&[("double.glsl", DOUBLE)]);
    project.write(
        "c.test.yaml",
        format!(
            "{CASE}  generated: false\n  define: 'while True: pass'\n  tolerance: {{abs: '1'}}"
        ),
    );
    test(&project, "--cases c.test.yaml --timeout 1")
        .fails_with(&["the expression ran past the time limit"]);
}

#[test]
fn case_files_are_read_as_people_save_them() {
    let project = built(&[("double.glsl", DOUBLE)]);
    let merged = format!(
        "{}- &second {{<<: *first, name: second}}\n- {{<<: *second, name: third}}\n---\n{CASE}",
        CASE.replace("- name", "- &first\n  name")
    );
    let windows = format!("\u{feff}{}", merged.replace('\n', "\r\n"));
    project.write("cases/a.test.yml", &windows);
    project.write(
        "cases/deep/b.test.yaml",
        windows
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<u8>>(),
    );
    project.write(
        "elsewhere/tabs.test.yaml",
        CASE.replace("\n  ", "\n\t") + "\t",
    );
    std::os::unix::fs::symlink("../elsewhere", project.path("cases/linked")).unwrap();
    project.write("cases/variants.yaml", "not: [a case file");
    project.write("cases/c_test.yaml", CASE);
    test(&project, "--cases cases --cases cases/a.test.yml")
        .succeeds()
        .says("not run")
        .says("c_test.yaml");
    assert_eq!(
        result(&project, "double")["cases"]
            .as_array()
            .unwrap()
            .len(),
        9
    );
}

#[test]
fn a_member_may_be_named_like_a_yaml_word_a_python_built_in_or_a_source_of_values() {
    let declarations =
        "layout(binding = 1) uniform Settings { float y; float range; float list; } params;\n";
    let project = built(&[(
        "t.glsl",
        &shader_with(
            declarations,
            "t_out[0] = params.y + params.range + params.list;",
        ),
    )]);
    let case = |inputs: &str| {
        format!(
            "- {{name: sum, variants: t, inputs: {{{inputs}}}, expect: {{t_out: {{values: y + range + list + i, count: 1}}}}}}"
        )
    };
    with_cases(&project, case("<<: {y: 1e0}, params.range: y * 2, list: 4"))
        .succeeds()
        .says("1 checked");
    with_cases(&project, case("params: {range: 2}"))
        .fails_with(&["could set the member `params.range`"]);
}

#[test]
fn an_expected_failure_holds_on_its_device_and_fails_when_it_passes() {
    let project = built(&[("double.glsl", DOUBLE)]);
    let known = |case: &str, device| {
        format!("{case}  expect_failure: {{device: {device}, reason: rounds badly}}\n")
    };
    let failing = CASE.replace("8]", "9]");
    with_cases(&project, known(&failing, "lavapipe"))
        .succeeds()
        .says("0 failed, 0 skipped, 1 expected failure");
    assert_result(&project, "double", "expected_failure", "rounds badly");
    with_cases(&project, known(&failing, "hardware")).fails_with(&["expected 9.0, got 8.0"]);
    with_cases(&project, known(CASE, "LLVM"))
        .fails_with(&["passed, but is expected to fail: rounds badly"]);
    with_cases(
        &project,
        known("- name: all\n  variants: double\n", "lavapipe"),
    )
    .fails_with(&["is expected to fail"]);
    with_cases(&project, known(&CASE.replace("8]", "nosuch]"), "lavapipe"))
        .fails_with(&["NameError"]);
}

#[test]
fn a_case_whose_constants_pass_a_limit_is_skipped_with_that_limit() {
    let source = shader_with(
        "layout(constant_id = 0) const int N = 4;\nshared float row[N];\n",
        "row[1] = 2; barrier(); t_out[0] = row[1];",
    );
    let project = built(&[("row.glsl", &source)]);
    let huge = "- {name: huge, variants: row, spec: {N: 1000000}, expect: {t_out: [2]}}\n";
    with_cases(&project, huge).fails_with(&["cases were given, and none could be run"]);
    with_cases(
        &project,
        format!("{huge}- {{name: small, variants: row, expect: {{t_out: [2]}}}}"),
    )
    .succeeds();
    assert_result(
        &project,
        "row",
        "passed",
        "skipped case `huge` (c.test.yaml:1:3): needs maxComputeSharedMemorySize",
    );
}
