//! `spvkiln check`, and the simulator as a device.

mod baseline;
mod cache;
mod innocent;
mod inputs;
mod kinds;
mod memory_model;
mod miscompiled;
mod reports;
mod shapes;
mod simulator;
mod stages;
mod tensors;
mod verdicts;

use crate::project::{Project, Run};

/// A compute shader that writes `dst` and reads `src`. Line 6 holds `declarations`, and `body` starts on line 8.
fn kernel(declarations: &str, body: &str) -> String {
    format!(
        "#version 450
#extension GL_KHR_shader_subgroup_arithmetic : enable
layout(local_size_x = 8) in;
layout(binding = 0) buffer Out {{ float dst[]; }};
layout(binding = 1) readonly buffer In {{ float src[]; }};
{declarations}
void main() {{ uint i = gl_GlobalInvocationID.x, me = gl_LocalInvocationID.x;
{body}
}}
"
    )
}

/// Checks `src`, and leaves the report for `findings`.
fn check(project: &Project, arguments: &str) -> Run {
    project.spvkiln(&format!("check src --json report.json {arguments}"))
}

/// Those that are not accepted, each as `FILE:LINE SEVERITY KIND`, with each cause once.
fn findings(project: &Project) -> Vec<String> {
    let report = project.json("report.json");
    let results = report["results"].as_array().unwrap();
    let all = results
        .iter()
        .flat_map(|result| result["findings"].as_array().unwrap())
        .filter(|finding| finding["accepted"] == false);
    let mut lines = Vec::from_iter(all.map(|finding| {
        let [file, severity, kind] =
            ["file", "severity", "kind"].map(|key| finding[key].as_str().unwrap());
        format!(
            "{}:{} {severity} {kind}",
            file.trim_start_matches("src/"),
            finding["line"]
        )
    }));
    lines.sort();
    lines.dedup();
    lines
}

/// The findings of one shader under guessed inputs.
fn findings_in(source: &str) -> Vec<String> {
    let project = Project::with(&[("src/k.glsl", source)]);
    let outcome = check(&project, "");
    let found = findings(&project);
    if found.iter().any(|finding| finding.contains(" error ")) {
        outcome.fails_with(&["1 failed"]);
    } else {
        outcome.succeeds().says("1 passed");
    }
    found
}
