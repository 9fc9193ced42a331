//! `-O fast`: what it removes, and what it must keep. `src/fuzzing/differential.rs` runs random programs through it.

use crate::project::{Project, run, shader_with, tool};

fn listing(project: &Project, variant: &str) -> String {
    let mut command = project.command(tool("vulkan/bin/spirv-dis"));
    run(command.arg(format!("out/spv/{variant}.spv")))
        .succeeds()
        .stdout
}

/// Of one shader, which must build with no warning.
fn optimised_with(file: &str, source: &str, flags: &str) -> String {
    let project = Project::with(&[(file, source)]);
    project
        .spvkiln(&format!(
            "build {file} -o out -O fast --deny-warnings {flags}"
        ))
        .succeeds();
    listing(
        &project,
        &file
            .replace(".glsl", "")
            .replace(".spvasm", "")
            .replace('.', "_"),
    )
}

fn optimised(declarations: &str, body: &str) -> String {
    let declarations =
        format!("#extension GL_EXT_control_flow_attributes : require\n{declarations}\n");
    optimised_with("k.glsl", &shader_with(&declarations, body), "")
}

#[track_caller]
fn assert_counts(listing: &str, expected: &[(&str, usize)]) {
    for &(word, count) in expected {
        assert_eq!(
            listing
                .split_whitespace()
                .filter(|&other| other == word)
                .count(),
            count,
            "{word} in\n{listing}"
        );
    }
}

#[test]
fn calls_returns_aggregates_and_constants_all_melt_away() {
    let listing = optimised(
        "struct Pair { int key; float values[2]; };
         float find(Pair pair, int key) { if (key != pair.key) return -1.0; return pair.values[1] * 4.0; }",
        "Pair pair = Pair(7, float[](t_out[5], 1.5));\nt_out[0] = find(pair, 3 + pair.key - 3);",
    );
    assert_counts(
        &listing,
        &[
            ("OpFunction", 1),
            ("OpLabel", 1),
            ("OpLoad", 0),
            ("OpStore", 1),
            ("%float_6", 2),
        ],
    );
}

#[test]
fn only_a_loop_that_asks_is_unrolled() {
    let looping = |hint| {
        optimised(
            "",
            &format!("{hint} for (int i = 0; i < 3; i++) t_out[i] = 1.0;"),
        )
    };
    assert_counts(
        &looping("[[unroll]]"),
        &[("OpLoopMerge", 0), ("OpStore", 3)],
    );
    assert_counts(
        &looping(""),
        &[("OpLoopMerge", 1), ("OpStore", 1), ("OpPhi", 1)],
    );
}

#[test]
fn a_specialisation_constant_stays_open() {
    let listing = optimised(
        "layout(constant_id = 0) const int N = 2;",
        "[[unroll]] for (int i = 0; i < N; i++) if (N > 1) t_out[i] = 1.0;",
    );
    assert_counts(
        &listing,
        &[("SpecId", 1), ("OpLoopMerge", 1), ("OpSelectionMerge", 1)],
    );
}

#[test]
fn a_float_is_folded_only_if_the_result_is_exact() {
    let sum = |a, b| optimised("", &format!("float a = {a}, b = {b}; t_out[0] = a + b;"));
    assert_counts(&sum("0.5", "0.25"), &[("OpFAdd", 0)]);
    for (a, b) in [
        ("1.0", "1e-9"),
        ("1.0", "1e-30"),
        ("1.0", "-1.0"),
        ("3e38", "3e38"),
        ("2e-38", "-1.5e-38"),
    ] {
        assert_counts(&sum(a, b), &[("OpFAdd", 1)]);
    }
}

#[test]
fn a_repeated_value_is_computed_once_but_memory_is_read_again() {
    let listing = optimised(
        "layout(push_constant) uniform A { float x; }; shared float s;",
        "t_out[0] = sqrt(x) + s; barrier(); t_out[1] = sqrt(x) + s;",
    );
    assert_counts(
        &listing,
        &[("Sqrt", 1), ("OpLoad", 3), ("OpControlBarrier", 1)],
    );
}

#[test]
fn a_precise_operation_is_not_merged_with_one_that_may_be_fused() {
    let listing = optimised(
        "layout(push_constant) uniform A { float x; };",
        "t_out[0] = x * x; precise float y = x * x; t_out[1] = y;",
    );
    assert_counts(&listing, &[("OpFMul", 2), ("NoContraction", 1)]);
}

#[test]
fn volatile_and_coherent_reads_stay_though_nothing_uses_them() {
    for (qualifier, loads) in [("volatile", 1), ("coherent", 1), ("", 0)] {
        let listing = optimised(
            &format!("layout(binding = 1) {qualifier} buffer F {{ uint flag; }};"),
            "uint unused = flag;",
        );
        assert_counts(&listing, &[("OpLoad", loads)]);
    }
}

#[test]
fn a_subgroup_operation_is_neither_merged_nor_taken_out_of_its_branch() {
    let listing = optimised(
        "#extension GL_KHR_shader_subgroup_arithmetic : require",
        "uint i = gl_LocalInvocationIndex, sum = subgroupAdd(i); if (i > 1) sum += subgroupAdd(i); t_out[i] = sum;",
    );
    assert_counts(
        &listing,
        &[("OpGroupNonUniformIAdd", 2), ("OpSelectionMerge", 1)],
    );
}

#[test]
fn a_sampled_image_is_made_again_after_an_inlined_call() {
    let source = "#version 450
layout(binding = 0) uniform texture2D picture;
layout(binding = 1) uniform sampler nearest;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
vec2 bent(vec2 at) { if (at.x > 0.5) return dFdx(at); return at; }
void main() { colour = texture(sampler2D(picture, nearest), bent(uv)); }";
    let listing = optimised_with("k.frag", source, "");
    assert_counts(
        &listing,
        &[
            ("OpFunctionCall", 0),
            ("OpSampledImage", 1),
            ("OpDPdx", 1),
            ("OpSelectionMerge", 1),
        ],
    );
}

#[test]
fn debug_information_keeps_the_lines_of_inlined_code_and_the_names_of_phis() {
    let source = shader_with(
        "float twice(float x) {\n  return x + x;\n}\n",
        "float total = 0;\nwhile (total < t_out[1]) total += twice(t_out[2]);\nt_out[0] = total;",
    );
    let listing = optimised_with("k.glsl", &source, "-g");
    assert!(listing.contains("%total = OpPhi"), "{listing}");
    let (before, _) = listing.split_once("= OpFAdd").unwrap();
    assert_eq!(
        before
            .rsplit_once("OpLine")
            .unwrap()
            .1
            .split_whitespace()
            .nth(1),
        Some("5"),
        "{listing}"
    );
}

const ASSEMBLY: &str = "OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main \"main\"
OpExecutionMode %main LocalSize 1 1 1
DECORATIONS
%void = OpTypeVoid
%signature = OpTypeFunction %void
%int = OpTypeInt 32 1
%one = OpConstant %int 1
%main = OpFunction %void None %signature
%entry = OpLabel
%unused = OpIAdd %int %one OPERAND
OpReturn
OpFunctionEnd";

#[test]
fn a_module_that_it_declines_is_optimised_by_spirv_tools() {
    let source = ASSEMBLY
        .replace("DECORATIONS", "OpDecorateString %unused UserSemantic \"x\"")
        .replace("OPERAND", "%one");
    assert_counts(
        &optimised_with("k.spvasm", &source, "--target-env vulkan1.2"),
        &[("OpIAdd", 0)],
    );
}

#[test]
fn an_invalid_module_is_an_error_and_no_crash() {
    let project = Project::with(&[(
        "k.spvasm",
        &ASSEMBLY
            .replace("DECORATIONS", "")
            .replace("OPERAND", "%one\nOpControlBarrier %one %one %nothing"),
    )]);
    for level in ["fast", "performance"] {
        project
            .spvkiln(&format!("build k.spvasm -o out -O {level}"))
            .fails_with(&["has not been defined"]);
    }
}

#[test]
fn a_module_newer_than_the_validator_is_optimised_and_a_newer_one_accepts_it() {
    let source = shader_with(
        "#extension GL_EXT_long_vector : require\nfloat last(vector<float, 6> v) { return v[5]; }\n",
        "t_out[0] = last(vector<float, 6>(t_out[1]) * 2.0);",
    );
    let project = Project::with(&[("k.glsl", &source)]);
    project
        .spvkiln("build k.glsl -o out -O fast")
        .succeeds()
        .says("written unvalidated, because");
    assert_counts(&listing(&project, "k"), &[("OpFunctionCall", 0)]);
    run(project
        .command(tool("vulkan/bin/spirv-val"))
        .arg("out/spv/k.spv"))
    .succeeds();
}

#[test]
fn a_long_vector_is_not_taken_for_a_scalar() {
    let listing = optimised(
        "#extension GL_EXT_long_vector : require\nlayout(binding = 1) buffer L { vector<int, 5> v; };",
        "v = v * vector<int, 5>(1, 2, 3, 4, 5);",
    );
    assert_counts(&listing, &[("OpIMul", 1)]);
}

#[test]
fn the_examples_and_the_simulators_shaders_give_the_same_results() {
    let project = Project::new();
    project.copy("examples/kernels", "src");
    project.copy("tests/simulator", "src");
    project.spvkiln("build src -o plain -O none").succeeds();
    project
        .spvkiln("build src -o out -O fast --deny-warnings")
        .succeeds();
    project
        .spvkiln("test out --against plain --device simulator --shard 1/6")
        .succeeds()
        .says("0 within tolerance, 0 different, 0 the same module, 0 not compared");
}
