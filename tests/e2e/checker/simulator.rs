//! The simulator's results: beside lavapipe's, and against values worked out in cases where lavapipe cannot follow.

use super::kernel;
use crate::project::{Project, Run, run};

fn test(source: &str, case: &str, arguments: &str) -> Run {
    let case = format!("- {{name: values, variants: k, {case}}}");
    let project = Project::with(&[("src/k.glsl", source), ("k.test.yaml", &case)]);
    project
        .spvkiln("build src -o out --target-env vulkan1.3")
        .succeeds();
    project.spvkiln(&format!(
        "test out --device simulator --cases k.test.yaml {arguments}"
    ))
}

#[test]
fn it_agrees_with_lavapipe_and_nothing_is_excused() {
    let project = Project::new();
    project.copy("tests/simulator", "src");
    for level in ["none", "performance"] {
        project
            .spvkiln(&format!("build src -o out -O {level}"))
            .succeeds();
        project
            .spvkiln("test out --device simulator --against-device lavapipe --json report.json")
            .succeeds();
        for result in project.json("report.json")["results"].as_array().unwrap() {
            let comparison = &result["comparison"];
            assert!(
                comparison["fills"].as_u64() >= Some(38)
                    && comparison["left_out"] == serde_json::json!([]),
                "{result:#}"
            );
        }
    }
}

#[test]
fn subgroups_have_every_size_from_4_to_128() {
    let source = kernel(
        "",
        "dst[i] = subgroupInclusiveAdd(1.0) + 1000 * gl_NumSubgroups;",
    )
    .replace("x = 8", "x = 128");
    for size in [4, 8, 16, 32, 64, 128] {
        let case =
            format!("expect: {{dst: {{values: 'i % {size} + 1 + 128000 // {size}', count: 128}}}}");
        test(&source, &case, &format!("--subgroup-size {size}"))
            .succeeds()
            .says("1 checked");
    }
}

#[test]
fn cooperative_matrices_multiply() {
    let source = "#version 450
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer C { float c[]; };
layout(binding = 1) readonly buffer A { float a[]; };
layout(binding = 2) readonly buffer B { float b[]; };
void main() {
  coopmat<float, gl_ScopeSubgroup, 16, 8, gl_MatrixUseA> left;
  coopmat<float, gl_ScopeSubgroup, 8, 16, gl_MatrixUseB> right;
  coopMatLoad(left, a, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
  coopMatLoad(right, b, 0, 8, gl_CooperativeMatrixLayoutColumnMajor);
  coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> sum =
    coopMatMulAdd(left, right, coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>(0.5));
  for (int e = 0; e < sum.length(); e++) sum[e] *= 2.0;
  coopMatStore(sum, c, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
}";
    let case = "inputs: {a: {range: [0, 128]}, b: {range: [-64, 64]}}, \
        expect: {c: {values: '1 + 2 * sum(a[i // 16 * 8 + k] * b[i % 16 * 8 + k] for k in range(8))', count: 256}}";
    test(source, case, "").succeeds().says("1 checked");
}

#[test]
fn packed_dot_products_are_signed_and_saturate() {
    let source = "#version 450
#extension GL_EXT_integer_dot_product : require
layout(binding = 0) buffer V { int v[]; };
void main() { v[2] = dotPacked4x8EXT(v[0], v[1]); v[3] = dotPacked4x8AccSatEXT(v[1], v[1], v[3]); }";
    let case = "inputs: {v: [0x01ff0203, 0x04050607, 0, 2147483600]}, expect: {v: [0x01ff0203, 0x04050607, 32, 2147483647]}";
    test(source, case, "").succeeds().says("1 checked");
}

#[test]
fn a_buffer_address_leads_to_memory_that_is_watched() {
    let writing = |index: &str| {
        format!(
            "#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 4) in;
layout(buffer_reference) buffer Row {{ uint words[]; }};
layout(push_constant) uniform A {{ Row row; }};
void main() {{ row.words[{index}] = gl_LocalInvocationID.x; }}"
        )
    };
    let project = Project::with(&[
        ("src/apart.glsl", &writing("gl_GlobalInvocationID.x")),
        ("src/same.glsl", &writing("gl_LocalInvocationID.x / 2")),
    ]);
    super::check(&project, "").succeeds().says("2 wrote output");
    assert_eq!(super::findings(&project), ["same.glsl:6 warning race"]);
}

#[test]
fn an_integer_is_clamped_to_the_format_of_its_image() {
    let source = "#version 450\nlayout(binding = 0, rgba8i) writeonly uniform iimage2D picture;
void main() { imageStore(picture, ivec2(0), ivec4(300, -300, 127, -128)); }";
    test(source, "expect: {picture: [127, -128, 127, -128]}", "")
        .succeeds()
        .says("1 checked");
}

#[test]
fn it_prints() {
    let source = "#version 450\n#extension GL_EXT_debug_printf : require
layout(local_size_x = 2) in;\nvoid main() { debugPrintfEXT(\"lane %u\\n\", gl_LocalInvocationID.x); }";
    test(source, "prints: [lane 0, lane 1]", "")
        .succeeds()
        .says("1 checked");
}

#[test]
fn a_case_that_never_ends_fails() {
    let source = kernel("", "while (me == 0) dst[0] = 1.0;").replace("x = 8", "x = 1");
    test(&source, "generated: false, expect: {dst: [0]}", "").fails_with(&["error[endless-loop]"]);
}

#[test]
fn the_static_program_runs_it_with_no_runner_and_no_driver() {
    let project = Project::with(&[("src/k.glsl", &kernel("", "dst[i] = src[i];"))]);
    project.spvkiln("build src -o out").succeeds();
    run(project
        .command("cp")
        .args([crate::project::SPVKILN, "alone"]))
    .succeeds();
    let mut alone = project.command(project.path("alone"));
    run(alone
        .env_clear()
        .args(["test", "out", "--device", "simulator"]))
    .succeeds()
    .says("1 wrote output");
}
