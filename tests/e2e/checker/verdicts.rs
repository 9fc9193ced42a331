//! A run passes only on what it has checked.

use super::{check, findings, findings_in, kernel};
use crate::project::Project;

const TILE: &str = "shared float tile[8]; layout(push_constant) uniform A { uint n, mode; };";
const RACE: &str = "tile[me] = src[i];\ndst[i] = tile[7 - me];";

fn with(source: &str) -> Project {
    Project::with(&[("src/k.glsl", source)])
}

#[test]
fn a_race_is_an_error_unless_it_needs_a_guess_which_it_then_names() {
    check(&with(&kernel(TILE, RACE)), "").fails_with(&["error[race]", "--baseline FILE"]);
    let guarded = with(&kernel(TILE, &format!("if (n > 3) {{ {RACE} }}")));
    check(&guarded, "")
        .succeeds()
        .says("warning[race]")
        .says("it depends on what was guessed: `n`");
    check(&guarded, "--deny-warnings").exits(1);
    check(&guarded, "--deny-warnings --allow race").succeeds();
    assert_eq!(
        guarded.json("report.json")["results"][0]["findings"][0]["accepted_by"],
        "flag"
    );
    check(&guarded, "--allow races")
        .exits(2)
        .says("no kind of finding");
}

#[test]
fn nothing_before_a_race_hides_it() {
    for before in [
        "float s = 0; for (int k = 0; k < 20000; k++) s += src[k % 8]; dst[i] = s;",
        "if (me < 4) barrier(); // spvkiln: allow(divergent-barrier)",
        "dst[i] = float(i / (me - me)); // spvkiln: allow(division-by-zero)",
    ] {
        assert_eq!(
            findings_in(&kernel(TILE, &format!("{before}\n{RACE}"))),
            ["k.glsl:10 error race"],
            "{before}"
        );
    }
}

#[test]
fn the_last_of_many_branches_is_reached() {
    let cases = String::from_iter(
        (0..80).map(|number| format!("case {number}: dst[i] = {number}.0; break; ")),
    );
    let body = format!("switch (mode) {{ {cases} case 80:\n{RACE} }}");
    assert_eq!(
        findings_in(&kernel(TILE, &body)),
        ["k.glsl:10 warning race"]
    );
}

#[test]
fn a_variant_that_writes_nothing_is_unchecked_in_every_report() {
    let project = with(&kernel("", "if (src[i] * src[i] < -1.0) dst[i] = 1.0;"));
    check(&project, "--junit j.xml --sarif r.sarif").fails_with(&[
        "wrote nothing",
        "1 unchecked",
        "reached ",
    ]);
    assert_eq!(
        project.json("report.json")["results"][0]["status"],
        "unchecked"
    );
    assert_eq!(
        project.json("r.sarif")["runs"][0]["results"][0]["ruleId"],
        "unchecked"
    );
    assert!(project.read("j.xml").contains("failures=\"1\""));
    project.write(
        "k.test.yaml",
        "- {name: idle, variants: k, allow: [unchecked]}",
    );
    check(&project, "--cases k.test.yaml").succeeds();
}

#[test]
fn what_one_case_allows_another_still_finds() {
    let project = with(&kernel("", "dst[i] = 1.0;"));
    project.write(
        "k.test.yaml",
        "- {name: short, variants: k, sizes: {dst: 7}, allow: [out-of-range]}\n- {name: shorter, variants: k, sizes: {dst: 6}}",
    );
    check(&project, "--cases k.test.yaml").fails_with(&["`dst[6]` is written"]);
    assert_eq!(findings(&project), ["k.glsl:8 error out-of-range"]);
}

#[test]
fn a_huge_dispatch_is_sampled_to_its_last_workgroup_and_says_so() {
    let project = with(&kernel(
        "",
        "dst[gl_WorkGroupID.y == 3999 ? 8 + me : me] = 1.0; // spvkiln: allow(race)",
    ));
    project.write(
        "k.test.yaml",
        "- {name: huge, variants: k, sizes: {dst: 8}, dispatch: [4000, 4000]}",
    );
    check(&project, "--cases k.test.yaml").fails_with(&["`dst[8]` is written"]);
    project.edit("k.test.yaml", "dst: 8", "dst: 16");
    check(&project, "--cases k.test.yaml")
        .succeeds()
        .says("of its 16000000 workgroups");
}

#[test]
fn a_run_that_fails_early_replaces_its_reports() {
    let project = with(&kernel("", "dst[i] = 1.0;"));
    let flags = "--junit j.xml --sarif r.sarif --html r.html --coverage c.lcov";
    check(&project, flags).succeeds();
    project.edit("src/k.glsl", "1.0", "missing");
    check(&project, flags).exits(1);
    for report in ["report.json", "j.xml", "r.sarif"] {
        assert!(
            project.read(report).contains("undeclared identifier"),
            "{report}"
        );
    }
    assert!(project.read("r.html").contains("undeclared"));
    assert_eq!(project.read("c.lcov"), "");
}

#[test]
fn a_profile_that_leaves_out_everything_fails_and_names_it() {
    let project = with(&kernel("", "dst[i] = float(double(src[i]) * 0.1lf);"));
    check(&project, "--profile vulkan1.1 --leave-out-misfits")
        .fails_with(&["left out: k:", "nothing was checked"]);
}

#[test]
fn the_command_that_repeats_a_variant_drops_the_filters_of_an_argument_file() {
    let project = with(&kernel(TILE, RACE));
    project.write("src/-j.glsl", kernel("", "dst[i] = 1.0;"));
    project.write("args", "--filter\nk\n--filter=-j\n");
    let shown = check(&project, "@args")
        .fails_with(&["tested 2 variants"])
        .stderr;
    let (_, command) = shown.split_once("repeat: ").unwrap();
    project
        .shell(command.lines().next().unwrap())
        .fails_with(&["tested 1 variant "]);
}

#[test]
fn a_rounding_mode_is_followed() {
    let source = "#version 450
#extension GL_EXT_spirv_intrinsics : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
spirv_execution_mode(extensions = [\"SPV_KHR_float_controls\"], capabilities = [4468], 4463, 16);
layout(binding = 0) buffer B { float v[]; };
void main() { v[0] = float(float16_t(v[0])); }";
    let project = with(source);
    project.write(
        "k.test.yaml",
        "- {name: down, variants: k, inputs: {v: [1.0009]}, expect: {v: [1.0]}, tolerance: {abs: 0, rel: 0}}",
    );
    check(&project, "--cases k.test.yaml")
        .succeeds()
        .says("1 checked by a case");
    project.edit("src/k.glsl", "[4468], 4463", "[4467], 4462");
    check(&project, "--cases k.test.yaml").fails_with(&["1.0009766"]);
}

#[test]
fn a_header_that_a_forced_one_includes_has_a_relative_path() {
    let project = Project::with(&[
        (
            "src/k.glsl",
            "#version 450\nlayout(local_size_x = 2) in;\nvoid main() { f(); }",
        ),
        ("pre/f.h", "#include \"n.h\"\n"),
        (
            "pre/n.h",
            "layout(binding = 0) buffer O { uint o[]; };\nvoid f() { o[0] = gl_LocalInvocationID.x; }",
        ),
    ]);
    check(&project, "--force-include pre/f.h").exits(1);
    assert_eq!(findings(&project), ["pre/n.h:2 error race"]);
}
