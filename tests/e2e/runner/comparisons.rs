//! `--against`: what it finds, and what it declines to compare.

use super::{DOUBLE, assert_result, built, result, test};
use crate::project::{Project, shader, shader_with};

/// Builds the left shaders to `out`, and the right ones, unoptimised, to `old`.
fn pairs(shaders: &[(&str, String, String)]) -> Project {
    let project = Project::new();
    for (name, new, old) in shaders {
        project.write(&format!("new/{name}.glsl"), new);
        project.write(&format!("before/{name}.glsl"), old);
    }
    project.spvkiln("build new -o out").succeeds();
    project.spvkiln("build before -O none -o old").succeeds();
    project
}

fn same(name: &str, source: String) -> (&str, String, String) {
    (name, source.clone(), source)
}

const SETTINGS: &str = "layout(push_constant) uniform Arguments { int n; };\n";

#[test]
fn a_changed_operation_constant_or_index_is_found() {
    let changed = |name, old, new| (name, DOUBLE.replace(old, new), DOUBLE.to_owned());
    let project = pairs(&[
        changed("operation", "* factor", "+ factor"),
        changed("constant", "* factor", "* factor * 1.001"),
        changed("index", "t_in[i]", "t_in[i + 1]"),
        changed("bound", "i < count", "i <= count"),
        changed("rounding", "* factor", "* factor * 1.000001"),
        same("unchanged", DOUBLE.into()),
    ]);
    test(&project, "--against old --validate").fails_with(&[
        "1 equal, 1 within tolerance, 4 different",
        "the reference has",
        "(not written)",
    ]);
    assert_result(
        &project,
        "index",
        "failed",
        "values of t_out differ\nt_out[0]: got",
    );
}

#[test]
fn undefined_inputs_are_left_out_and_the_rest_are_compared() {
    let with_n = |body| shader_with(SETTINGS, body);
    let project = pairs(&[
        same(
            "sometimes",
            with_n("t_out[gl_GlobalInvocationID.x] = 12 / (n - 2);"),
        ),
        same(
            "division",
            with_n("t_out[0] = (ivec2(7) % ivec2(1, n >> 20)).y;"),
        ),
        same(
            "index",
            with_n("float a[4] = float[](1, 2, 3, 4); t_out[0] = a[n + 4];"),
        ),
        same(
            "component",
            with_n("t_out[0] = vec3(t_out[1], 2, 3)[n + 3];"),
        ),
        same(
            "shared_memory",
            shader_with(
                "shared float never_set[64];\n",
                "t_out[gl_GlobalInvocationID.x] = never_set[5] + 7;",
            ),
        ),
    ]);
    test(&project, "--against old --validate").fails_with(&[
        "2 equal, 0 within tolerance, 0 different, 0 the same module, 3 not compared",
        "2 passed, 0 failed",
    ]);
    assert_eq!(
        result(&project, "sometimes")["comparison"]["left_out"][0],
        "the inputs cause an integer division by zero"
    );
    assert_result(
        &project,
        "division",
        "unchecked",
        "not compared: the inputs cause an integer division by zero",
    );
    assert_result(&project, "index", "unchecked", "an index out of range");
    assert_result(&project, "component", "unchecked", "an index out of range");
}

#[test]
fn a_constant_that_divides_by_zero_is_compared_only_under_other_constants() {
    let source = shader_with(
        "layout(constant_id = 0) const int K = 0;\n",
        "t_out[gl_GlobalInvocationID.x] = 12 / K + 1;",
    );
    let project = pairs(&[same("folded", source)]);
    test(&project, "--against old --validate")
        .succeeds()
        .says("1 equal");
    assert_eq!(
        result(&project, "folded")["comparison"]["left_out"][0],
        "the inputs cause an integer division by zero"
    );
}

#[test]
fn a_race_is_no_alarm_and_hides_no_fault() {
    let (first, second) = (
        "t_out[gl_LocalInvocationID.x] = 5;",
        "t_out[gl_LocalInvocationID.x + 1] = 6;",
    );
    let project = pairs(&[
        (
            "race",
            shader(&format!("{first}{second}")),
            shader(&format!("{second}{first}")),
        ),
        (
            "fault",
            shader("t_out[0] = 5 + gl_LocalInvocationID.x;"),
            shader("t_out[0] = 6 + gl_LocalInvocationID.x;"),
        ),
    ]);
    test(&project, "--against old --validate").fails_with(&["1 passed, 1 failed"]);
    assert_result(&project, "fault", "failed", "with one invocation");
    let comparison = &result(&project, "race")["comparison"];
    assert!(
        comparison["verdict"] == "equal"
            && comparison["left_out"]
                .to_string()
                .contains("race for one address"),
        "{comparison}"
    );
}

#[test]
fn code_that_the_default_constants_turn_off_is_compared_too() {
    let source = |value| {
        let constants = "layout(constant_id = 0) const bool BIAS = false;\nlayout(constant_id = 1) const int K = 0;\n";
        shader_with(
            constants,
            &format!("t_out[gl_GlobalInvocationID.x] = BIAS && K > 0 ? {value} : 9;"),
        )
    };
    test(&pairs(&[("bias", source(5), source(6))]), "--against old").fails_with(&[
        "with the constants 0: 1, 1: ",
        "got 5.0, the reference has 6.0",
    ]);
}

#[test]
fn a_comparison_that_cannot_be_made_says_so_and_fails_the_run() {
    let project = pairs(&[
        (
            "moved",
            DOUBLE.replace("binding = 1", "binding = 2"),
            DOUBLE.into(),
        ),
        same("silent", shader("float x = 1;")),
    ]);
    project.write("new/added.glsl", DOUBLE);
    project.spvkiln("build new -o out").succeeds();
    test(&project, "--against old")
        .fails_with(&["3 not compared", "3 variants could not be checked"]);
    assert_result(
        &project,
        "added",
        "unchecked",
        "the other build has no such variant",
    );
    assert_result(&project, "moved", "unchecked", "different interfaces");
    assert_result(
        &project,
        "silent",
        "unchecked",
        "neither side wrote anything",
    );
}

#[test]
fn a_module_is_not_said_to_be_compared_with_itself() {
    test(&built(&[("double.glsl", DOUBLE)]), "--against out")
        .succeeds()
        .says("0 compared")
        .says("1 the same module");
}

#[test]
fn modules_with_checks_are_valid_for_the_oldest_and_newest_targets() {
    let body = "float a[3] = float[](1, 2, 3); float x = 0;
        for (int i = 0; i < n % 3; i++) { if (x > 50) break; x += sqrt(abs(a[i] / t_out[9])); }
        t_out[gl_GlobalInvocationID.x + 20] = round(x) + (bitfieldExtract(n, 1, n & 7) << (n & 3)) + uint(clamp(x, 0, 9));";
    let fragment =
        "#version 450\nlayout(location = 0) in vec2 uv;\nlayout(location = 0) out vec4 colour;
        void main() { if (uv.x > 0.9) discard; colour = vec4(8 / (int(uv.y * 4) + 1)); }";
    let project = Project::with(&[
        ("src/a.glsl", &shader_with(SETTINGS, body)),
        ("src/b.frag", fragment),
    ]);
    for target in ["vulkan1.0", "vulkan1.3"] {
        project
            .spvkiln(&format!("build src -o out --target-env {target}"))
            .succeeds();
        project
            .spvkiln(&format!(
                "build src -o old --target-env {target} -O none -g"
            ))
            .succeeds();
        test(&project, "--against old --validate")
            .succeeds()
            .says("2 compared");
    }
}

/// Compares `ours` with `theirs`, which must differ.
#[track_caller]
fn differs(declarations: &str, [ours, theirs]: [&str; 2], report: &str) {
    let project = built(&[("k.glsl", &shader_with(declarations, ours))]);
    project.write("other/k.glsl", shader_with(declarations, theirs));
    project.spvkiln("build other -o reference").succeeds();
    test(&project, "--against reference").fails_with(&[report]);
}

#[test]
fn a_difference_under_another_layout_is_found() {
    let body = |value| {
        format!(
            "t_out[gl_GlobalInvocationID.x] = 1.0; if ((LAYOUT >> 16 & 15) == 2) t_out[64 + gl_GlobalInvocationID.x] = {value};"
        )
    };
    differs(
        "layout(constant_id = 0) const int LAYOUT = 0x403210;\n",
        [&body(7), &body(8)],
        "with the constants 0: ",
    );
}

#[test]
fn an_index_out_of_range_is_a_difference_even_if_the_device_hides_it() {
    let body = |count| {
        format!(
            "uint i = gl_GlobalInvocationID.x; float same[3] = float[](0, 0, 0); t_out[i] = 1.0 + same[i % {count}];"
        )
    };
    differs(
        "",
        [&body(4), &body(3)],
        "it uses an element outside a fixed length",
    );
}

#[test]
fn a_loop_that_does_not_end_is_a_difference_and_no_hang() {
    let body = |step| {
        format!(
            "uint i = gl_GlobalInvocationID.x; for (int turn = 0; turn < 3; turn += {step}) t_out[i] += 1.0;"
        )
    };
    differs("", [&body(-1), &body(1)], "it runs on in a loop");
}

#[test]
fn a_fault_that_both_builds_have_only_in_a_later_workgroup_is_no_difference() {
    let later = |fault| {
        shader_with(
            SETTINGS,
            &format!(
                "uint i = gl_GlobalInvocationID.x; t_out[i] = 1.0; float few[3] = float[](0, 0, 0);\n\
                 int step = 1; if (n > 200) {{ step = 0; t_out[i] = 2.0; }}\n\
                 if (gl_WorkGroupID.x > 0) for (int turn = 0; turn < 3; turn += step) {fault};"
            ),
        )
    };
    let project = pairs(&[
        same("endless", later("t_out[i] += 1.0")),
        same("overrun", later("t_out[i] += few[n > 200 ? i : 0]")),
    ]);
    test(&project, "--against old --device simulator")
        .succeeds()
        .says("2 equal, 0 within tolerance, 0 different");
}

#[test]
fn a_reference_that_uses_an_unset_value_proves_no_difference() {
    let storing = |start| {
        shader(&format!(
            "uint i = gl_GlobalInvocationID.x; float x{start}; if (i == 1) x = 2.0; t_out[i] = x;"
        ))
    };
    let project = pairs(&[("k", storing(" = 7.0"), storing(""))]);
    test(&project, "--against old").fails_with(&[
        "a difference can come from a value that was never set",
        " 0 different",
    ]);
}

#[test]
fn a_branch_that_only_the_new_build_has_and_a_change_beside_a_huge_mask_are_found() {
    let masked = |value: &str| {
        let body = format!("mediump float h = t_out[1];\nt_out[0] = {value}; t_out[2] = -3.4e38;");
        shader(&body)
    };
    let with_mode = |more: &str| shader_with(SETTINGS, &format!("t_out[0] = t_out[1]; {more}"));
    let project = pairs(&[
        ("mask", masked("h * 7.0 + 100.0"), masked("h + 1.0")),
        (
            "branch",
            with_mode("if (n == 17) t_out[0] += 2.0;"),
            with_mode(""),
        ),
    ]);
    for device in ["lavapipe", "simulator"] {
        test(&project, &format!("--against old --device {device}"))
            .fails_with(&["2 different", "n=17"]);
    }
}

#[test]
fn matrices_outputs_and_depth_are_told_apart() {
    let vertex = |position: &str, first: &str, second: &str| {
        format!(
            "#version 450
layout(binding = 0) uniform M {{ mat4 view, model; }};
layout(location = 0) in vec3 p;
layout(location = 0) out vec3 a;
layout(location = 1) out vec3 b;
void main() {{ gl_Position = {position} * vec4(p, 1); a = {first}; b = {second}; }}"
        )
    };
    let depth = |value: &str| {
        format!(
            "#version 450\nlayout(location = 0) out vec4 c;\nvoid main() {{ c = vec4(1); gl_FragDepth = {value}; }}"
        )
    };
    let usual = vertex("view * model", "p", "p.zxy");
    let project = Project::new();
    for (name, new, old) in [
        ("dropped.vert", vertex("1.0", "p", "p.zxy"), &usual),
        (
            "reversed.vert",
            vertex("model * view", "p", "p.zxy"),
            &usual,
        ),
        ("swapped.vert", vertex("view * model", "p.zxy", "p"), &usual),
        ("same.vert", usual.clone(), &usual),
        ("depth.frag", depth("0.75"), &depth("0.25")),
    ] {
        project.write(&format!("new/{name}"), new);
        project.write(&format!("before/{name}"), old);
    }
    project.spvkiln("build new -o out").succeeds();
    project.spvkiln("build before -O none -o old").succeeds();
    for device in ["lavapipe --validate", "simulator"] {
        test(&project, &format!("--against old --device {device}"))
            .fails_with(&["4 different", "1 passed"]);
        assert_result(&project, "same_vert", "passed", "");
    }
}

#[test]
fn a_variant_with_no_reference_is_unchecked_though_another_was_compared() {
    let project = pairs(&[same("known", DOUBLE.into())]);
    project.write("new/added.glsl", DOUBLE);
    project.spvkiln("build new -o out").succeeds();
    test(&project, "--against old").fails_with(&["1 unchecked"]);
    assert_result(&project, "added", "unchecked", "no such variant");
    test(&project, "--against old --allow unchecked").succeeds();
}

#[test]
fn the_simulator_agrees_with_a_driver_outside_an_image_and_on_a_separate_shadow_sampler() {
    let outside = "#version 450
layout(binding = 0, r32f) uniform readonly image2D picture;
layout(binding = 1) buffer Out { vec4 texel; };
void main() { texel = imageLoad(picture, ivec2(9000, 0)); }";
    let shadow = "#version 450
layout(binding = 0) uniform texture2D depths;
layout(binding = 1) uniform samplerShadow compares;
layout(location = 0) in vec3 at;
layout(location = 0) out vec4 colour;
void main() { colour = vec4(texture(sampler2DShadow(depths, compares), at)); }";
    let project = built(&[("outside.comp", outside), ("shadow.frag", shadow)]);
    test(&project, "--against-device simulator")
        .succeeds()
        .says("2 equal");
}
