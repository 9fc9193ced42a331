//! Needs that no capability states, and profiles as they are published.

use serde_json::{Value, json};

use super::{assert_result, test};
use crate::project::{Project, shader, shader_with};

fn using(extensions: &str, declarations: &str, body: &str) -> String {
    let lines = extensions
        .split(' ')
        .map(|name| format!("#extension GL_{name} : require\n"));
    shader_with(&(String::from_iter(lines) + declarations), body).replace("450", "460")
}

fn profile(version: &str, block: Value) -> String {
    json!({"capabilities": {"a": block}, "profiles": {"p": {"api-version": version, "capabilities": ["a"]}}}).to_string()
}

#[test]
fn scopes_operands_and_layouts_have_their_features() {
    let int64 = "EXT_shader_explicit_arithmetic_types_int64";
    for (feature, source) in [
        (
            "shaderSubgroupClock",
            using("ARB_shader_clock", "", "t_out[0] = clock2x32ARB().y;"),
        ),
        (
            "shaderDeviceClock",
            using(
                "EXT_shader_realtime_clock",
                "",
                "t_out[0] = clockRealtime2x32EXT().y;",
            ),
        ),
        (
            "shaderSubgroupRotateClustered",
            using(
                "KHR_shader_subgroup_rotate",
                "",
                "t_out[0] = subgroupClusteredRotate(t_out[1], 1u, 2u);",
            ),
        ),
        (
            "maintenance9",
            using(int64, "", "t_out[0] = float(bitCount(uint64_t(t_out[1])));"),
        ),
        (
            "maintenance8",
            using(
                "EXT_texture_offset_non_const",
                "layout(binding = 1) uniform sampler2D image;\n",
                "t_out[0] = textureLodOffset(image, vec2(0), 0, ivec2(t_out[1])).r;",
            ),
        ),
        (
            "workgroupMemoryExplicitLayoutScalarBlockLayout",
            using(
                "EXT_shared_memory_block EXT_scalar_block_layout",
                "layout(scalar) shared Tile { vec3 rows[2]; };\n",
                "rows[int(t_out[1]) & 1].y = 2; t_out[0] = rows[1].y;",
            ),
        ),
    ] {
        let project = Project::with(&[("k.comp", &source)]);
        project
            .spvkiln("build k.comp -o out --target-env vulkan1.3")
            .succeeds();
        let needs = project.variant("k")["features"].to_string();
        assert!(
            needs.contains(&format!("\"{feature}\"")),
            "{feature} is not in {needs}"
        );
        project
            .spvkiln("build k.comp -o out --profile vulkan1.3")
            .fails_with(&[feature]);
    }
}

#[test]
fn a_capability_that_nobody_knows_is_unmet() {
    let call = "spirv_instruction(capabilities = [7999], id = 127) float negate(float value);\n";
    let project = Project::with(&[(
        "k.comp",
        &using("EXT_spirv_intrinsics", call, "t_out[0] = negate(t_out[1]);"),
    )]);
    project
        .spvkiln("build k.comp -o out --profile vulkan1.4")
        .fails_with(&["7999"]);
    project.spvkiln("build k.comp -o out").succeeds();
    test(&project, "").exits(1);
    assert_result(&project, "k", "skipped", "7999");
}

#[test]
fn a_required_subgroup_size_limits_the_workgroup() {
    let project = Project::with(&[
        (
            "s/k.glsl",
            &shader("t_out[0] = 1;").replace("= 4", "= 1024"),
        ),
        (
            "s/k.yaml",
            "k: {parameter_names_with_default_values: {SUBGROUP_SIZE: 8}}",
        ),
    ]);
    project.spvkiln("build s -o out").succeeds();
    test(&project, "").exits(1);
    assert_result(&project, "k", "skipped", "maxComputeWorkgroupSubgroups");
}

#[test]
fn an_extension_brings_the_features_that_it_requires_and_a_capability_no_more_than_its_own() {
    let scalar = using(
        "EXT_scalar_block_layout",
        "layout(binding = 1, scalar) buffer Points { vec3 points[]; };\n",
        "t_out[0] = points[1].x;",
    );
    let layer = "#version 460\n#extension GL_ARB_shader_viewport_layer_array : require\nvoid main() { gl_Layer = 1; }\n";
    for (file, source, extension) in [
        ("k.comp", scalar.as_str(), "VK_EXT_scalar_block_layout"),
        ("k.vert", layer, "VK_EXT_shader_viewport_index_layer"),
    ] {
        let project = Project::with(&[(file, source)]);
        for (extensions, status) in [(json!({}), 1), (json!({extension: 1}), 0)] {
            let features = json!({"VkPhysicalDeviceFeatures": {"multiViewport": true}});
            project.write(
                "p.json",
                profile(
                    "1.1.0",
                    json!({"extensions": extensions, "features": features}),
                ),
            );
            project
                .spvkiln(&format!("build {file} -o out --profile p.json"))
                .exits(status);
        }
    }
}

#[test]
fn a_profile_builds_on_one_in_another_declared_file() {
    let newer = json!({"capabilities": {"b": {}}, "profiles": {"newer": {"api-version": "1.3.0", "profiles": ["p"], "capabilities": ["b"]}}});
    let project = Project::with(&[
        (
            "s/k.comp",
            &shader("t_out[0] = float(double(t_out[1]) / 3);"),
        ),
        ("newer.json", &newer.to_string()),
        (
            "base.json",
            &profile(
                "1.1.0",
                json!({"features": {"VkPhysicalDeviceFeatures": {"shaderFloat64": true}}}),
            ),
        ),
    ]);
    project
        .spvkiln("build s -o out --profile newer.json")
        .fails_with(&["`p`", "newer.json"]);
    for files in [
        "--profile newer.json --profile base.json",
        "--profile base.json --profile newer.json",
        "base.json --profile newer.json",
    ] {
        project
            .spvkiln(&format!("build s {files} -o out"))
            .succeeds();
        assert_eq!(project.variant("k")["target_env"], "vulkan1.3");
    }
}

#[test]
fn the_program_that_loads_drivers_leaves_them_the_systems_allocator() {
    let runner = crate::project::dist().join("spvkiln-test");
    let project = Project::new();
    let symbols = |which: &str| {
        project
            .shell(&format!("nm -D --{which}-only {runner:?}"))
            .succeeds()
            .stdout
    };
    assert!(symbols("undefined").contains(" malloc@"));
    let defined = symbols("defined");
    assert!(
        !defined.contains("malloc") && !defined.contains("_Znwm"),
        "{defined}"
    );
}

#[test]
fn constants_that_make_a_module_invalid_never_reach_a_driver() {
    let declarations =
        "layout(constant_id = 0) const uint ROWS = 1;\nshared float tile[ROWS / 4];\n";
    let project = super::built(&[(
        "k.glsl",
        &shader_with(declarations, "tile[0] = t_out[1]; t_out[0] = tile[0];"),
    )]);
    test(&project, "--validate").exits(1);
    assert_result(&project, "k", "unchecked", "an array with no element");
    project.write("c.test.yaml", "- {name: wide, variants: k, spec: {ROWS: 4}, inputs: {t_out: [1, 2]}, expect: {t_out: [2, 2]}, allow: [race]}");
    test(&project, "--validate --cases c.test.yaml").succeeds();
}
