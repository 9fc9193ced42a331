//! The shaders of `tests/faults`. Each marks the line of its fault with its severity and kind, and has none when `MENDED` is true.

use super::{check, findings};
use crate::project::{Project, checkout, files_in};

fn with_faults() -> Project {
    let project = Project::new();
    project.copy("tests/faults", "src");
    project
}

#[test]
fn each_fault_is_found_at_its_line_with_no_case() {
    let mut marked = Vec::new();
    for (file, bytes) in files_in(&checkout("tests/faults")) {
        for (line, text) in (1..).zip(str::from_utf8(&bytes).unwrap().lines()) {
            marked.extend(
                text.split_once("// finds ")
                    .map(|(_, kind)| format!("{file}:{line} {kind}")),
            );
        }
    }
    marked.sort();
    let project = with_faults();
    check(&project, "--env MENDED= --sarif report.sarif").exits(1);
    assert_eq!(findings(&project), marked);
    for rule in project.json("report.sarif")["runs"][0]["tool"]["driver"]["rules"]
        .as_array()
        .unwrap()
    {
        let kind = rule["id"].as_str().unwrap();
        assert!(
            ["unchecked", "miscompiled"].contains(&kind)
                || marked.iter().any(|line| line.ends_with(kind)),
            "no shader has the fault {kind}"
        );
    }
}

#[test]
fn the_mended_shaders_all_write_and_draw_no_finding() {
    let (project, count) = (with_faults(), files_in(&checkout("tests/faults")).len());
    check(&project, "--env MENDED=yes --deny-warnings")
        .succeeds()
        .says(&format!("{count} wrote output"));
}

#[test]
fn the_examples_pass_with_warnings_denied() {
    let project = Project::new();
    project.copy("examples", "examples");
    project
        .spvkiln("check examples/kernels --cases examples/kernels --deny-warnings")
        .succeeds()
        .says(" 0 skipped");
    project.copy_bazel_example_headers();
    for folder in ["bazel/shaders -I common", "nix/shaders"] {
        project
            .spvkiln(&format!("check examples/{folder} --deny-warnings"))
            .succeeds();
    }
}
