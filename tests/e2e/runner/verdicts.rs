//! Runs that test nothing, or test a damaged build, fail; and a verdict outlives a closed terminal.

use super::{DOUBLE, built, result, test};
use crate::project::{SPVKILN, run, shader, shader_with};

#[test]
fn shards_fail_when_none_of_them_can_test_anything() {
    let too_wide =
        "#version 450\nlayout(local_size_x = 1024, local_size_y = 4) in;\nvoid main() {}";
    let project = built(&[("a.glsl", too_wide), ("b.glsl", too_wide)]);
    test(&project, "--shard 1/2").fails_with(&["every variant was skipped"]);

    project.write("src/c.glsl", DOUBLE);
    project.write("other/d.glsl", DOUBLE);
    project
        .shell("spvkiln build src -o out; spvkiln build other -o old")
        .succeeds();
    test(&project, "--shard 1/3").succeeds();
    test(&project, "--shard 3/3 --against old").fails_with(&["has none of these variants"]);
}

#[test]
fn a_damaged_module_fails_on_either_side_and_is_no_expected_failure() {
    let project = built(&[("a.glsl", DOUBLE), ("b.glsl", &shader("t_out[0] = 1;"))]);
    project.spvkiln("build src -o old -O none").succeeds();
    project.write("old/spv/a.spv", "x");
    test(&project, "--against old").fails_with(&["old/spv/a.spv is not the module"]);

    project.write("out/spv/a.spv", "x");
    project.write(
        "c.test.yaml",
        "- {name: known, variants: a, expect_failure: {device: lavapipe, reason: old}}",
    );
    test(&project, "--cases c.test.yaml").fails_with(&["out/spv/a.spv is not the module"]);
}

#[test]
fn the_report_is_written_when_nothing_can_be_printed() {
    let project = built(&[("a.glsl", DOUBLE)]);
    project
        .shell("spvkiln test out --json report.json >/dev/full 2>/dev/full")
        .exits(1);
    assert_eq!(result(&project, "a")["status"], "passed");
}

#[test]
fn a_comparison_of_a_large_fixed_array_finds_a_difference_at_its_end() {
    let source = |factor: &str| {
        let table = "layout(binding = 1) readonly buffer In { float table[4000000]; };\n";
        shader_with(
            table,
            &format!("if (gl_GlobalInvocationID.x == 0) t_out[0] = table[3999999] * {factor};"),
        )
    };
    let project = built(&[("t.glsl", &source("2"))]);
    project.write("other/t.glsl", source("3"));
    project.spvkiln("build other -o old").succeeds();
    // Whole copies of the array for each fill would take more than this.
    let script = format!("ulimit -d 1500000; exec '{SPVKILN}' test out --against old -j 1");
    run(project.command("sh").args(["-c", &script])).fails_with(&["differs from the reference"]);
}
