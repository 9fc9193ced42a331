//! Cases under `check`: their inputs are real, so undefined behaviour is an error.

use super::{check, findings, kernel};
use crate::project::Project;

fn with_case(source: &str, case: &str) -> Project {
    let case = format!("- {{name: shape, variants: k, {case}}}");
    Project::with(&[("src/k.glsl", source), ("k.test.yaml", &case)])
}

#[test]
fn a_write_past_the_size_that_a_case_gives_is_an_error() {
    let source = kernel("", "dst[i] = 1.0;");
    check(
        &with_case(&source, "sizes: {dst: 8}"),
        "--cases k.test.yaml --deny-warnings",
    )
    .succeeds();
    let project = with_case(&source, "sizes: {dst: 7}");
    check(&project, "--cases k.test.yaml")
        .fails_with(&["error[out-of-range]: `dst[7]` is written, past the end"]);
    assert_eq!(findings(&project), ["k.glsl:8 error out-of-range"]);
}

#[test]
fn workgroups_race_with_each_other() {
    let project = with_case(
        &kernel("", "dst[me] = float(i);"),
        "sizes: {dst: 8}, dispatch: [2]",
    );
    check(&project, "--cases k.test.yaml")
        .fails_with(&["nothing orders workgroups", "of workgroup (1, 0, 0)"]);
}

#[test]
fn an_infinity_is_only_a_warning() {
    let project = with_case(
        &kernel("", "dst[i] = 1.0 / src[i];"),
        "sizes: {dst: 8, src: 8}",
    );
    check(&project, "--cases k.test.yaml").succeeds();
    assert_eq!(findings(&project), ["k.glsl:8 warning non-finite"]);
    check(&project, "--cases k.test.yaml --deny-warnings").exits(1);
}

#[test]
fn a_case_that_expects_values_is_held_to_them() {
    let source = kernel("", "dst[i] = float(i);");
    check(
        &with_case(&source, "expect: {dst: {range: [0, 8]}}"),
        "--cases k.test.yaml",
    )
    .succeeds();
    check(
        &with_case(&source, "expect: {dst: {range: [1, 9]}}"),
        "--cases k.test.yaml",
    )
    .fails_with(&["8 of 8 values"]);
}

#[test]
fn a_case_allows_only_the_kinds_that_it_names() {
    let source = kernel("", "dst[i] = 1.0;");
    let allowing = |kind| {
        check(
            &with_case(&source, &format!("sizes: {{dst: 7}}, allow: [{kind}]")),
            "--cases k.test.yaml",
        )
    };
    allowing("out-of-range").succeeds();
    allowing("race").fails_with(&["error[out-of-range]"]);
    allowing("out-of-rang").fails_with(&["k.test.yaml:1", "no kind of finding", "`out-of-range`"]);
}

#[test]
fn a_comment_allows_a_kind_on_its_own_line_or_the_next() {
    let found = |body: &str| {
        let project = Project::with(&[("src/k.glsl", &kernel("", &format!("float x;\n{body}")))]);
        let outcome = check(&project, "");
        let count = findings(&project).len();
        outcome.exits(count as i32);
        count
    };
    assert_eq!(found("dst[i] = x; // spvkiln: allow(undefined-value)"), 0);
    assert_eq!(
        found("// spvkiln: allow(race, undefined-value)\ndst[i] = x;"),
        0
    );
    assert_eq!(found("dst[i] = x; // spvkiln: allow(race)"), 1);
    assert_eq!(
        found("// spvkiln: allow(undefined-value)\n\ndst[i] = x;"),
        1
    );
    assert_eq!(
        found("i += 0; // spvkiln: allow(undefined-value)\ndst[i] = x;"),
        1
    );
    let project = Project::with(&[("src/k.glsl", &kernel("", "// spvkiln: allow(races)"))]);
    check(&project, "").fails_with(&["k.glsl:8", "`races` is no kind of finding"]);
}

#[test]
fn on_a_driver_a_shape_runs_but_does_not_count_as_checked() {
    let project = with_case(&kernel("", "dst[i] = 1.0;"), "sizes: {dst: 8}");
    project.spvkiln("build src -o out").succeeds();
    project
        .spvkiln("test out --cases k.test.yaml")
        .succeeds()
        .says("1 wrote output, 0 compared, 0 checked by a case");
}

#[test]
fn a_variant_with_no_case_is_named_and_can_fail_the_run() {
    let source = kernel("", "dst[i] = 1.0;");
    let project = with_case(&source, "sizes: {dst: 8}");
    let run = |flags: &str| project.spvkiln(&format!("check src --cases k.test.yaml {flags}"));
    run("--require-cases")
        .succeeds()
        .says("cases cover 1 of 1 variant\n");
    project.write("src/new.glsl", &source);
    run("")
        .succeeds()
        .says("cases cover 1 of 2 variants, and no overrun of a buffer can be found in new\n");
    run("--require-cases").fails_with(&["no case runs new", "record the application again"]);
    run("--require-cases --filter k").succeeds();
}

#[test]
fn a_buffer_whose_length_no_case_gives_is_named_and_can_fail_the_run() {
    let project = with_case(&kernel("", "dst[i] = src[i];"), "sizes: {src: 8}");
    let run = |flags: &str| project.spvkiln(&format!("check src --cases . {flags}"));
    let lack = "no case gives the length of `dst` in k";
    run("").succeeds().says(lack);
    run("--require-cases")
        .fails_with(&[lack, "give it in `sizes`"])
        .says("took 1 result from the cache");
    project.write(
        "more.test.yaml",
        "- {name: more, variants: k, sizes: {dst: 8}}",
    );
    assert!(!run("--require-cases").succeeds().stderr.contains(lack));
}
