//! The keys of a case that real dispatches need, as someone would write them.

use crate::project::{Project, Run};

fn checked(declarations: &str, body: &str, case: &str) -> (Project, Run) {
    let source = format!(
        "#version 450
#extension GL_KHR_shader_subgroup_arithmetic : enable
layout(local_size_x = 64) in;
layout(binding = 0) buffer Out {{ uint dst[]; }};
layout(binding = 1) readonly buffer In {{ uint src[]; }};
{declarations}
void main() {{ uint i = gl_GlobalInvocationID.x; {body} }}"
    );
    let project = Project::with(&[
        ("src/k.glsl", &source),
        (
            "cases/k.test.yaml",
            &format!("- {{name: c, variants: k, {case}}}"),
        ),
    ]);
    project.write(
        "cases/data/count.raw",
        Vec::from_iter((0..64u32).flat_map(u32::to_le_bytes)),
    );
    let outcome = project.spvkiln("check src --cases cases --cases-only --deny-warnings");
    (project, outcome)
}

#[test]
fn a_case_runs_at_its_own_subgroup_sizes() {
    let with = |sizes| {
        checked(
            "",
            "dst[i] = subgroupAdd(1);",
            &format!("subgroup_size: {sizes}, expect: {{dst: 64}}"),
        )
    };
    let (project, outcome) = with("64");
    outcome.succeeds();
    project.spvkiln("build src -o out").succeeds();
    project
        .spvkiln("test out --cases cases --cases-only")
        .fails_with(&["skipped", "64"]);
    with("[64, 16]").1.fails_with(&["expected 64, got 16"]);
    with("5").1.fails_with(&["k.test.yaml:1", "4, 8, 16"]);
}

#[test]
fn robust_access_covers_buffers_and_not_shared_arrays() {
    let case = "sizes: {dst: 60, src: 3}, robust_access: true";
    checked("", "dst[i] = src[i];", case).1.succeeds();
    checked("", "dst[i] = src[i];", &case.replace("true", "images"))
        .1
        .fails_with(&["error[out-of-range]"]);
    checked("shared uint tile[4];", "tile[i] = 1; dst[i] = 1;", case)
        .1
        .fails_with(&["outside `tile`"]);
}

#[test]
fn a_file_gives_the_bytes_and_the_size_of_a_resource() {
    let with = |file: &str| {
        checked(
            "",
            "dst[i] = src[i] + 64 - src.length();",
            &format!(
                "inputs: {{src: {{file: {file}}}}}, expect: {{dst: {{file: data/count.raw}}}}"
            ),
        )
    };
    let (project, outcome) = with("data/count.raw");
    outcome.succeeds().says("1 checked by a case");
    project
        .spvkiln("check src --cases cases --json cases/data/count.raw")
        .exits(1);
    assert_eq!(project.bytes("cases/data/count.raw").len(), 256);
    with("data/lost.raw")
        .1
        .fails_with(&["k.test.yaml:1", "lost.raw"]);
    with("../src/k.glsl")
        .1
        .fails_with(&["k.test.yaml:1", "not in the folder of the case file"]);
    checked(
        "",
        "dst[i] = 1;",
        "sizes: {src: 8}, inputs: {src: {file: data/count.raw}}",
    )
    .1
    .fails_with(&["256 bytes, but there is room for 32"]);
}

#[test]
fn a_member_may_be_called_file() {
    checked(
        "layout(push_constant) uniform P { uint file; };",
        "dst[i] = file;",
        "push: {file: 3}, expect: {dst: 3}",
    )
    .1
    .succeeds();
}

#[test]
fn a_shape_with_no_inputs_also_runs_on_varied_data() {
    checked(
        "",
        "if (src[i] > 0) dst[0] = i; else dst[1 + i] = 0;",
        "sizes: {dst: 65, src: 64}",
    )
    .1
    .fails_with(&["warning[race]", "the data"]);
}

#[test]
fn a_fault_that_needs_unknown_contents_is_a_warning_and_any_other_an_error() {
    let case = "sizes: {dst: 64, src: 64}, unknown: [src]";
    checked("", "dst[src[i]] = i;", case)
        .1
        .fails_with(&["warning[race]"]);
    checked("", "dst[i + 1] = src[i];", case)
        .1
        .fails_with(&["error[out-of-range]"]);
}

#[test]
fn a_root_of_guessed_data_is_a_finding_only_if_the_shader_makes_it_negative() {
    let floats = "layout(binding = 2) readonly buffer Floats { float x[]; };";
    for case in ["unknown: [x]", "dispatch: [1, 1, 1]"] {
        let case = format!("sizes: {{dst: 64, src: 64, x: 64}}, {case}");
        let root = |of| format!("dst[i] = floatBitsToUint(sqrt({of}));");
        checked(floats, &root("x[i]"), &case).1.succeeds();
        checked(floats, &root("x[i] * (x[i] - 3)"), &case)
            .1
            .fails_with(&["warning[undefined-result]"]);
    }
}

#[test]
fn what_is_written_to_one_resource_is_read_from_another_that_overlaps_it() {
    let case = |offset| {
        format!(
            "byte_sizes: {{dst: 256, src: 256}}, overlaps: {{dst: {offset}, src: 0}}, inputs: {{src: i}}, expect: {{dst: i + 1}}"
        )
    };
    checked("", "dst[i] = src[i] + 1;", &case(0)).1.succeeds();
    checked("", "dst[i] = src[i] + 1;", &case(256)).1.succeeds();
    checked("", "dst[i] = src[i] + 1;", &case(16))
        .1
        .fails_with(&["error[race]"]);
    checked("", "dst[i] = 1;", "overlaps: {dst: 0, source: 0}")
        .1
        .fails_with(&["k.test.yaml:1", "no resource `source`"]);
}
