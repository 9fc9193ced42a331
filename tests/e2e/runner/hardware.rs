//! A second device, played by `mock_gpu.c`: comparison with lavapipe, screening, and drivers that break.

use std::process::Command;

use serde_json::json;

use super::{DOUBLE, assert_result, built, result, spvkiln};
use crate::project::{Project, Run, checkout, run, shader, shader_with, tool};

/// Builds the shaders, and the mock driver beside them.
fn with_mock(files: &[(&str, &str)]) -> Project {
    let project = built(files);
    let (real, mock) = (tool("vulkan/lib/libvulkan_lvp.so"), project.path("mock.so"));
    let mut compile = project.command("cc");
    compile
        .args(["-shared", "-fPIC", "-o", "mock.so", "-I"])
        .arg(tool("vulkan/include"));
    compile
        .arg(format!("-DLAVAPIPE={real:?}"))
        .arg(format!("-DSUBMISSIONS={:?}", project.path("submissions")));
    run(compile
        .arg(checkout("tests/e2e/runner/mock_gpu.c"))
        .arg("-ldl"))
    .succeeds();
    let manifest = json!({"file_format_version": "1.0.1", "ICD": {"library_path": mock, "api_version": "1.4.0"}});
    project.write("mock.json", manifest.to_string());
    project
}

/// The mock wraps the setup script's lavapipe, so it takes that one's loader and libraries, whatever the system has.
fn run_with_mock(project: &Project, command: &mut Command) -> Run {
    run(command
        .env("LD_LIBRARY_PATH", tool("vulkan/lib"))
        .env("VK_DRIVER_FILES", project.path("mock.json")))
}

fn on_mock(project: &Project, arguments: &str) -> Run {
    let mut command = spvkiln(
        project,
        &format!("test out --json report.json --device hardware {arguments}"),
    );
    run_with_mock(project, command.arg("--lavapipe").arg(tool("vulkan")))
}

fn storing(value: u32) -> String {
    shader(&format!("t_out[gl_GlobalInvocationID.x] = {value}.0;"))
}

#[test]
fn a_crash_a_hang_and_a_lost_device_each_fail_one_variant() {
    let [crash, hang, lost, fine] = [1001, 1002, 1003, 7].map(storing);
    let project = with_mock(&[
        ("a.glsl", &crash),
        ("b.glsl", &fine),
        ("c.glsl", &hang),
        ("d.glsl", &lost),
        ("e.glsl", &fine),
    ]);
    on_mock(&project, "-j 1 --timeout 15").fails_with(&["2 passed, 3 failed"]);
    assert_result(&project, "a", "failed", "the driver crashed (signal: 6");
    assert_result(&project, "c", "failed", "ran past the time limit");
    assert_result(&project, "d", "failed", "VK_ERROR_DEVICE_LOST");
    project.write(
        "c.test.yaml",
        "- {name: known, variants: a, expect_failure: {device: mock, reason: it aborts}}",
    );
    on_mock(&project, "--filter a --cases c.test.yaml").succeeds();
    assert_result(&project, "a", "expected_failure", "it aborts");
}

#[test]
fn variants_run_side_by_side() {
    let waits_for_another = storing(1005);
    let project = with_mock(&[
        ("a.glsl", &waits_for_another),
        ("b.glsl", &waits_for_another),
    ]);
    on_mock(&project, "-j 2").succeeds();
}

#[test]
fn a_wrong_result_on_hardware_is_found_against_lavapipe() {
    let project = with_mock(&[("right.glsl", DOUBLE), ("wrong.glsl", &storing(1004))]);
    on_mock(&project, "--against-device").fails_with(&["got 2008.0, the reference has 1004.0"]);
    assert_eq!(result(&project, "right")["comparison"]["verdict"], "equal");
    let report = project.json("report.json");
    assert_eq!(
        [
            &report["device"]["name"],
            &report["reference_device"]["kind"]
        ],
        ["Mock GPU", "lavapipe"]
    );
}

#[test]
fn unset_variables_reach_hardware_as_zeroes_in_a_valid_module() {
    let body = "vec4 partly; partly[int(t_out[9]) & 1] = 1004.0; t_out[gl_GlobalInvocationID.x] = partly.x + partly.y + loose;";
    let project = with_mock(&[("unset.glsl", &shader_with("float loose;\n", body))]);
    for level in ["performance", "none"] {
        project
            .spvkiln(&format!("build src -o out -O {level}"))
            .succeeds();
        on_mock(&project, "--against-device --validate --artifacts kept")
            .fails_with(&["got 2008.0, the reference has 1004.0"]);
        let sent = run(project
            .command(tool("vulkan/bin/spirv-dis"))
            .arg("kept/unset/module.spv"))
        .says("OpConstantNull");
        assert!(!sent.stdout.contains("OpUndef"));
    }
}

#[test]
fn undefined_inputs_and_endless_loops_never_reach_hardware() {
    let with_n = |body| {
        shader_with(
            "layout(push_constant) uniform Arguments { int n; };\n",
            body,
        )
    };
    let project = with_mock(&[
        ("divide.glsl", &with_n("t_out[0] = 5 / (n >> 20);")),
        (
            "index.glsl",
            &with_n("float a[2] = float[](1, 2); t_out[0] = a[n + 2];"),
        ),
        (
            "spin.glsl",
            &with_n("for (int i = 0; i != n + 1; i += n + 2) t_out[gl_LocalInvocationID.x] += 1;"),
        ),
        ("fine.glsl", DOUBLE),
    ]);
    project.write(
        "c.test.yaml",
        "- {name: zero, variants: divide, push: {n: 0}, expect: {t_out: [0]}}",
    );
    on_mock(
        &project,
        "--filter divide --filter index --filter spin --cases c.test.yaml",
    )
    .fails_with(&["3 created, 0 ran"]);
    assert_result(
        &project,
        "divide",
        "failed",
        "an integer is divided by zero",
    );
    assert_result(
        &project,
        "index",
        "unchecked",
        "created, but not run: the inputs cause an index out of range",
    );
    assert_result(&project, "spin", "unchecked", "a loop that runs too long");
    assert!(!project.path("submissions").exists());
    on_mock(&project, "--filter fine").succeeds();
    assert!(project.path("submissions").exists());
}

#[test]
fn loops_with_several_exits_are_screened_too() {
    let looping = |exits: &str| {
        let body = format!("for (int i = 0; ; i += 2) {{ t_out[1] += 1.0; {exits} }}");
        shader_with(
            "layout(push_constant) uniform Arguments { int n; };\n",
            &body,
        )
    };
    let project = with_mock(&[
        (
            "long.glsl",
            &looping("if (i > 126000 + n) { t_out[0] = 1; break; } if (i < -n) return;"),
        ),
        (
            "endless.glsl",
            &looping("if (i == 4 * n + 1) { t_out[0] = 1; break; } if (i == 2 * n + 1) break;"),
        ),
    ]);
    on_mock(&project, "").fails_with(&["2 created, 0 ran", "a loop that runs too long"]);
    assert!(!project.path("submissions").exists());
}

#[test]
fn without_lavapipe_hardware_is_screened_and_compared_by_the_simulator() {
    let project = with_mock(&[
        (
            "risky.glsl",
            &shader("t_out[gl_GlobalInvocationID.x] = 5 / (int(t_out[900]) + 1);"),
        ),
        ("wrong.glsl", &storing(1004)),
    ]);
    let mut command = spvkiln(
        &project,
        "test out --json report.json --device mock --against-device simulator",
    );
    run_with_mock(&project, &mut command).fails_with(&["got 2008.0, the reference has 1004.0"]);
    assert_eq!(result(&project, "risky")["comparison"]["verdict"], "equal");
}

#[test]
fn the_vertex_stage_of_a_program_is_screened_too() {
    let vertex = |depth: &str| {
        format!(
            "#version 450
layout(location = 0) in vec2 position;
layout(push_constant) uniform Arguments {{ int n; float depths[2]; }};
void main() {{ gl_Position = vec4(position, {depth}, 1); }}"
        )
    };
    let project = with_mock(&[
        ("divide.vert", &vertex("5 / (n >> 20)")),
        ("index.vert", &vertex("depths[n + 2]")),
        ("fine.vert", &vertex("0")),
        (
            "white.frag",
            "#version 450\nlayout(location = 0) out vec4 color;\nvoid main() { color = vec4(1); }",
        ),
        (
            "programs.yaml",
            "divide.vert: {program: p_divide}
index.vert: {program: p_index}
fine.vert: {program: p_fine}
white.frag: {program: [p_divide, p_index, p_fine]}",
        ),
    ]);
    let risky = "--filter p_divide --filter p_index";
    on_mock(&project, risky).fails_with(&["2 created, 0 ran"]);
    assert_result(&project, "p_divide", "unchecked", "division by zero");
    assert_result(&project, "p_index", "unchecked", "an index out of range");
    project.write(
        "c.test.yaml",
        "- {name: zero, variants: [p_divide, p_index], push: {n: 0}, expect: {color: '1'}}",
    );
    on_mock(&project, &format!("{risky} --cases c.test.yaml")).fails_with(&["2 failed"]);
    for program in ["p_divide", "p_index"] {
        assert_result(&project, program, "failed", "not sent to the device");
    }
    assert!(!project.path("submissions").exists());
    on_mock(&project, "--filter p_fine").succeeds();
    assert!(project.path("submissions").exists());
}
