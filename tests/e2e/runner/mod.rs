//! `spvkiln test` and `spvkiln devices`.

mod addresses;
mod bench;
mod cases;
mod comparisons;
mod devices;
mod exactness;
mod generated;
mod hardware;
mod manual;
mod needs;
mod remote;
mod reports;
mod stats;
mod swiftshader;
mod verdicts;

use std::process::Command;

use serde_json::Value;

use crate::project::{Project, Run, SPVKILN, run};

const DOUBLE: &str = "#version 450
layout(local_size_x = 4) in;
layout(binding = 0) writeonly buffer Out { float t_out[]; };
layout(binding = 1) readonly buffer In { float t_in[]; };
layout(push_constant) uniform Arguments { uint count; float factor; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i < count) t_out[i] = t_in[i] * factor;
}
";

const WIDE_GROUP: &str =
    "#version 450\nlayout(local_size_x = 1024, local_size_y = 64) in;\nvoid main() {}";

/// A project whose files have been built to `out`.
fn built(files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    files
        .iter()
        .for_each(|(name, text)| project.write(&format!("src/{name}"), text));
    project.spvkiln("build src -o out").succeeds();
    project
}

/// A project with `examples/kernels` in `src`, built to `out`.
fn example() -> Project {
    let project = Project::new();
    project.copy("examples/kernels", "src");
    project.spvkiln("build src -o out").succeeds();
    project
}

/// For a test that sets more than the arguments.
fn spvkiln(project: &Project, arguments: &str) -> Command {
    let mut command = project.command(SPVKILN);
    command.args(arguments.split_whitespace());
    command
}

/// Tests `out`, and leaves the report for `result`.
fn test(project: &Project, arguments: &str) -> Run {
    run(&mut spvkiln(
        project,
        &format!("test out --json report.json {arguments}"),
    ))
}

fn result(project: &Project, variant: &str) -> Value {
    let report = project.json("report.json");
    let found = report["results"]
        .as_array()
        .unwrap()
        .iter()
        .find(|result| result["variant"] == variant);
    found
        .unwrap_or_else(|| panic!("no result for {variant}"))
        .clone()
}

/// Asserts a variant's status, and part of its reason.
#[track_caller]
fn assert_result(project: &Project, variant: &str, status: &str, reason: &str) {
    let result = result(project, variant);
    assert!(
        result["status"] == status && result["reason"].as_str().unwrap().contains(reason),
        "{result:#}"
    );
}
