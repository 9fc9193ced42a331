//! The commands and case files in docs/guides/testing.md, and the script that it measures with.

use super::{DOUBLE, built, spvkiln, test};
use crate::pages::Page;
use crate::project::{Project, SPVKILN, checkout, run, shader, shader_with};

#[test]
fn the_manuals_commands_and_cases_pass() {
    let (project, page) = (Project::new(), Page::read("docs/guides/testing.md"));
    project.copy("examples/kernels", "examples/kernels");
    // The whole library has a test of its own.
    for line in page.first("sh").lines() {
        let command = line.strip_prefix("spvkiln ").unwrap();
        let filter = if command.starts_with("test") {
            "--filter scale_float_*"
        } else {
            ""
        };
        run(&mut spvkiln(&project, &format!("{command} {filter}"))).succeeds();
    }
    project.write("manual.test.yaml", page.all("yaml").concat());
    test(
        &project,
        "--cases manual.test.yaml --filter scale_* --filter reduce_sum_*_16",
    )
    .succeeds()
    .says(" 0 skipped");
}

#[test]
fn the_planted_fault_benchmark_plants_faults_that_are_found() {
    let source = DOUBLE.replace(
        "if (i < count) t_out[i] = t_in[i] * factor",
        "t_out[i] = t_in[i] * 3.0",
    );
    let project = built(&["a.glsl", "b.glsl", "c.glsl"].map(|name| (name, source.as_str())));
    let mut command = project.command(checkout("benches/planted_faults.py"));
    run(command.args(["out", "--runner", &format!("{SPVKILN}-test")]))
        .succeeds()
        .says("all: 3 found, 0 missed");
}

#[test]
fn the_planted_fault_benchmark_plants_faults_that_need_no_reference() {
    let project = Project::with(&[
        (
            "src/barrier.glsl",
            &shader_with(
                "shared float s;\n",
                "if (gl_LocalInvocationID.x == 0) s = 1; barrier(); t_out[gl_GlobalInvocationID.x] = s;",
            ),
        ),
        (
            "src/bound.glsl",
            &shader("uint i = gl_GlobalInvocationID.x; if (i < 2) t_out[i] = vec2(1, 2)[i];"),
        ),
        (
            "src/initialiser.glsl",
            &shader("float x = 1; t_out[gl_GlobalInvocationID.x] = x;"),
        ),
    ]);
    project.spvkiln("build src -o out -O none").succeeds();
    let mut command = project.command(checkout("benches/planted_faults.py"));
    run(command.args(["out", "--check", "--runner", &format!("{SPVKILN}-test")]))
        .succeeds()
        .says("barrier: 1 found")
        .says("bound: 1 found")
        .says("initialiser: 1 found");
}
