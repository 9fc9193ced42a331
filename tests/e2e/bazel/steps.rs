//! `spvkiln step` and its persistent worker, without Bazel.

use std::collections::BTreeMap;
use std::fs::File;

use serde_json::{Value, json};

use crate::project::{Project, SPVKILN, assert_same_files, run, shader, shader_with};

const EXPAND: &str = "step expand --label //:k --strict-includes --unit a.glsl.unit --unit b.glsl.unit a.glsl b.glsl";

fn expanded(b: &str) -> Project {
    let project = Project::with(&[("a.glsl", &shader("t_out[0] = 1;")), ("b.glsl", b)]);
    project.spvkiln(EXPAND).succeeds();
    project
}

/// The worker's responses, by request.
fn ask_worker(project: &Project, requests: &[Value]) -> BTreeMap<i64, Value> {
    project.write(
        "requests",
        requests
            .iter()
            .map(|request| format!("{request:#}"))
            .collect::<String>(),
    );
    let mut worker = project.command(SPVKILN);
    worker
        .args(["step", "compile", "--persistent_worker"])
        .stdin(File::open(project.path("requests")).unwrap());
    let lines = run(&mut worker).succeeds().stdout;
    let responses = lines
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    responses
        .map(|response| (response["requestId"].as_i64().unwrap(), response))
        .collect()
}

#[test]
fn the_three_steps_give_what_build_gives() {
    let project = expanded(&shader("t_out[1] = 2;"));
    project
        .spvkiln("step compile --unit a.glsl.unit --output a")
        .succeeds();
    project
        .spvkiln("step compile --unit b.glsl.unit --output b")
        .succeeds();
    project.spvkiln("step link b a --output linked").succeeds();
    project.spvkiln("build a.glsl b.glsl -o out").succeeds();
    assert_same_files(&project.files("linked"), &project.files("out"));
}

#[test]
fn a_worker_answers_each_request_with_the_bytes_of_a_single_run_and_outlives_failures() {
    let project = expanded(&shader("t_out[0] = missing;"));
    project
        .spvkiln("step compile --unit a.glsl.unit --output alone")
        .succeeds();
    project.write("sandbox/moved.unit", project.bytes("a.glsl.unit"));
    let responses = ask_worker(
        &project,
        &[
            json!({"requestId": 1, "arguments": ["--unit=b.glsl.unit", "--output=b"]}),
            json!({"requestId": 2, "arguments": ["--help"]}),
            json!({"requestId": 3, "arguments": ["--unit=moved.unit", "--output=a"], "sandboxDir": "sandbox"}),
            json!({"requestId": 9, "cancel": true}),
            json!({"arguments": ["--unit=a.glsl.unit", "--output=a"], "inputs": [{"path": "a.glsl.unit"}]}),
        ],
    );
    let codes: Vec<_> = responses
        .iter()
        .map(|(id, response)| (*id, response["exitCode"] == 0))
        .collect();
    assert_eq!(codes, [(0, true), (1, false), (2, false), (3, true)]);
    assert!(
        responses[&1]["output"]
            .as_str()
            .unwrap()
            .contains("b.glsl:5")
    );
    assert_eq!(
        [project.bytes("a"), project.bytes("sandbox/a")],
        [0; 2].map(|_| project.bytes("alone"))
    );
}

#[test]
fn a_header_on_disk_that_was_not_declared_is_a_missing_dependency() {
    let project = expanded(&shader_with("#include \"near.glslh\"\n", ""));
    project.write("near.glslh", "");
    project
        .spvkiln(&format!("{EXPAND} -I . -I nowhere"))
        .succeeds();
    project
        .spvkiln("step compile --unit b.glsl.unit --output b")
        .fails_with(&["near.glslh", "b.glsl:4", "//:k", "`deps`"]);
}

#[test]
fn a_file_that_is_not_a_unit_a_fragment_or_a_request_is_refused() {
    let project = expanded(&shader(""));
    project.write("cut.unit", &project.bytes("a.glsl.unit")[..100]);
    for step in [
        "compile --unit cut.unit",
        "compile --unit a.glsl",
        "link a.glsl.unit",
    ] {
        project
            .spvkiln(&format!("step {step} --output out"))
            .fails_with(&["not what the step before writes"]);
    }
    project
        .spvkiln("step expand --label //:k a.glsl")
        .fails_with(&["a.glsl is a shader, so it belongs in `srcs`"]);
    let mut worker = project.command(SPVKILN);
    worker
        .args(["step", "compile", "--persistent_worker"])
        .stdin(File::open(project.path("a.glsl")).unwrap());
    run(&mut worker).fails_with(&["bad work request"]);
}
