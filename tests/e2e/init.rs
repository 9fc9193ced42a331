//! `spvkiln init`. Its Nix project is the flake template, which the Nix tests build.

use crate::project::{Project, checkout, run, tool};

#[test]
fn the_cmake_project_builds_and_passes_its_tests_with_the_release_archive() {
    let project = Project::new();
    crate::release::unpack(&project);
    let lavapipe = project.add_lavapipe();
    let steps = project.spvkiln("init cmake new").succeeds().stdout;
    let follow = |step: &str| {
        let mut shell = project.command("sh");
        shell
            .current_dir(project.path("new"))
            .env("SPVKILN_LAVAPIPE", &lavapipe);
        run(shell
            .arg("-c")
            .arg(step.replace("=PREFIX", &format!("={:?}", project.path("release")))))
    };
    let steps: Vec<&str> = steps
        .lines()
        .filter(|line| line.starts_with("  "))
        .collect();
    let last = steps
        .iter()
        .map(|step| follow(step).succeeds())
        .collect::<Vec<_>>()
        .pop()
        .unwrap();
    last.says("0 tests failed out of 2");

    project.write(
        "new/shaders/scale.glsl",
        project
            .read("new/shaders/scale.glsl")
            .replace("max(", "min("),
    );
    follow(steps[1]).succeeds();
    follow(steps[2]).says("1 tests failed out of 2");
}

#[test]
fn a_file_of_the_user_is_never_replaced() {
    let project = Project::with(&[("CMakeLists.txt", "mine")]);
    project
        .spvkiln("init cmake")
        .fails_with(&["already has its own CMakeLists.txt", "nothing was written"]);
    assert_eq!(
        project.files("").into_iter().collect::<Vec<_>>(),
        [("CMakeLists.txt".into(), b"mine".into())]
    );
}

#[test]
fn a_second_build_system_can_join_the_first() {
    let project = Project::new();
    project.spvkiln("init cmake").succeeds();
    project.spvkiln("init nix").succeeds();
    assert_eq!(
        project.spvkiln("list shaders").stdout,
        "rectify_float\nrectify_int\nscale_float\nscale_int\n"
    );
}

#[test]
fn an_unknown_build_system_is_bad_usage() {
    Project::new()
        .spvkiln("init meson")
        .exits(2)
        .says("not one of bazel, cmake, nix");
}

#[test]
fn the_jobs_and_the_release_workflow_are_valid() {
    let project = Project::new();
    for system in ["bazel", "cmake", "nix"] {
        project
            .spvkiln(&format!("init {system} {system} --ci github --ci gitlab"))
            .succeeds();
    }
    let workflows = format!(
        "*/.github/workflows/shaders.yml {:?}",
        checkout(".github/workflows/release.yml")
    );
    let (lint, schema) = (
        tool("workflows/bin/actionlint"),
        tool("workflows/bin/check-jsonschema"),
    );
    project.shell(&format!("{lint:?} {workflows}")).succeeds();
    project
        .shell(&format!(
            "{schema:?} --builtin-schema vendor.github-workflows {workflows}"
        ))
        .succeeds();
    project
        .shell(&format!(
            "{schema:?} --builtin-schema vendor.gitlab-ci */.gitlab-ci.yml"
        ))
        .succeeds();
    for job in [".github/workflows/shaders.yml", ".gitlab-ci.yml"] {
        project.shell(&format!("cd cmake; rm -f report.html; grep -o 'spvkiln check.*' {job} | sh && test -s report.html")).succeeds();
    }
}
