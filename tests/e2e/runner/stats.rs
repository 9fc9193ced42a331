//! `spvkiln stats`, on Mesa's compiler for AMD.

use super::{DOUBLE, assert_result, built, result};
use crate::project::{Project, Run, shader, tool};

/// Keeps `count` values alive at once.
fn holding(count: u32) -> String {
    let each = |text: &dyn Fn(u32) -> String| String::from_iter((0..count).map(text));
    let load = each(&|n| format!("float v{n} = t_out[i * 1000 + {n}];\n"));
    let turn = each(&|n| format!("v{n} = v{n} * v{} + 1.0;\n", (n + 1) % count));
    let store = each(&|n| format!("t_out[i * 1000 + {n}] = v{n};\n"));
    shader(&format!(
        "uint i = gl_GlobalInvocationID.x;\n{load}for (int n = 0; n < t_out.length(); n++) {{\n{turn}}}\n{store}"
    ))
}

fn stats(project: &Project, arguments: &str) -> Run {
    let mesa = tool("mesa");
    project.spvkiln(&format!(
        "stats out --gpu amd-navi31 --mesa {} --json report.json {arguments}",
        mesa.display()
    ))
}

#[test]
fn a_variant_that_spills_breaks_its_limit() {
    let project = built(&[("small.glsl", DOUBLE), ("large.glsl", &holding(400))]);
    stats(&project, "").succeeds().says("registers");
    let [small, large] = ["small", "large"].map(|name| {
        ["registers", "spills", "instructions", "occupancy"]
            .map(|key| result(&project, name)[key].as_f64().unwrap())
    });
    assert!(
        small[1] == 0.0 && (0..3).all(|key| small[key] < large[key]) && small[3] > large[3],
        "{small:?} {large:?}"
    );

    stats(&project, "--max spills=0").fails_with(&["1 passed, 1 failed"]);
    assert_result(&project, "large", "failed", "above the limit of 0");
    stats(&project, &format!("--min occupancy={}", small[3]))
        .fails_with(&["FAILED large", "1 passed"]);
    stats(&project, "--max spils=0").fails_with(&["does not report `spils`", "0 passed"]);
}

#[test]
fn a_comparison_shows_what_changed_and_fails_on_a_regression() {
    let project = built(&[("same.glsl", DOUBLE), ("k.glsl", &holding(100))]);
    project.write("src/k.glsl", holding(20));
    project.spvkiln("build src -o old").succeeds();
    stats(&project, "--against old")
        .succeeds()
        .says(" -> ")
        .says("1 unchanged");
    stats(&project, "--against old --max-regression registers=10")
        .fails_with(&["FAILED k: registers went from"]);
    stats(
        &project,
        "--against out --max-regression registers=0 --max-regression occupancy=0",
    )
    .succeeds();
}

#[test]
fn a_missing_compiler_is_an_error() {
    let project = built(&[("k.glsl", DOUBLE)]);
    project
        .spvkiln("stats out --gpu amd-navi31 --mesa src")
        .fails_with(&["radeon driver", "scripts/mesa"]);
    project
        .spvkiln("stats out --gpu amd")
        .exits(2)
        .says("adreno-740");
    project
        .spvkiln("stats out")
        .fails_with(&["gives no statistics", "--gpu"]);
}
