//! The commands and case files in docs/testing.md, and the script that it measures with.

use std::fs;

use super::{DOUBLE, built, spvkiln, test};
use crate::project::{Project, SPVKILN, checkout, run};

fn blocks(language: &str) -> Vec<String> {
    let page = fs::read_to_string(checkout("docs/testing.md")).unwrap();
    let fenced = page.split("```").skip(1).step_by(2);
    let found: Vec<String> = fenced
        .filter_map(|block| Some(block.strip_prefix(language)?.strip_prefix('\n')?.to_owned()))
        .collect();
    assert!(!found.is_empty());
    found
}

#[test]
fn the_manuals_commands_and_cases_pass() {
    let project = Project::new();
    project.copy("examples/kernels", "examples/kernels");
    // The whole library has a test of its own.
    for line in blocks("sh")[0].lines() {
        let command = line.strip_prefix("spvkiln ").unwrap();
        let filter = if command.starts_with("test") { "--filter scale_float_*" } else { "" };
        run(&mut spvkiln(&project, &format!("{command} {filter}"))).succeeds();
    }
    project.write("manual.test.yaml", blocks("yaml").concat());
    test(&project, "--cases manual.test.yaml --filter scale_* --filter reduce_sum_*_16")
        .succeeds()
        .says(" 0 skipped");
}

#[test]
fn the_planted_fault_benchmark_plants_faults_that_are_found() {
    let source = DOUBLE.replace("if (i < count) t_out[i] = t_in[i] * factor", "t_out[i] = t_in[i] * 3.0");
    let project = built(&["a.glsl", "b.glsl", "c.glsl"].map(|name| (name, source.as_str())));
    let mut command = project.command(checkout("benches/planted_faults.py"));
    run(command.args(["out", "--runner", &format!("{SPVKILN}-test")]))
        .succeeds()
        .says("all: 3 found, 0 missed");
}
