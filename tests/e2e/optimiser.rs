//! `-O fast` within a build. `tests/optimiser` shows what it makes of single shaders, and `src/fuzzing/differential.rs`
//! runs random programs through it.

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
fn a_break_keeps_its_selection_and_its_block_and_a_loops_test_needs_neither() {
    let listing = optimised(
        "",
        "for (uint i = 0; i < 9; i++) { if (t_out[i] > 0) break; t_out[i] = 1; }",
    );
    assert_counts(
        &listing,
        &[
            ("OpBranchConditional", 2),
            ("OpSelectionMerge", 1),
            ("OpLabel", 7),
        ],
    );
}

#[test]
fn the_phi_that_is_needed_first_stands_last_as_with_glslc() {
    let body = "float second = 1; int third = 2; uint first = 0;
        for (; first < 9; first++) { t_out[0] *= second; t_out[third] = 1; second++; third++; }";
    let listing = optimised("", body);
    let types = listing.split("OpPhi ").skip(1);
    let types = Vec::from_iter(types.filter_map(|rest| rest.split(' ').next()));
    assert_eq!(types, ["%int", "%float", "%uint"], "{listing}");
}

#[test]
fn the_phi_of_a_short_circuit_names_its_left_operand_first_as_with_glslc() {
    let listing = optimised("", "if (t_out[0] < 1 && t_out[1] > 2) t_out[2] = 3;");
    let result_of = |opcode: &str| {
        let (before, _) = listing.split_once(&format!(" = {opcode} ")).unwrap();
        before.split_whitespace().last().unwrap()
    };
    let phi = format!("OpPhi %bool {} ", result_of("OpFOrdLessThan"));
    assert!(listing.contains(&phi), "{listing}");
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
fn a_module_newer_than_spirv_tools_is_validated_and_only_fast_optimises_it() {
    let source = shader_with(
        "#extension GL_EXT_long_vector : require\nfloat last(vector<float, 6> v) { return v[5]; }\n",
        "t_out[0] = last(vector<float, 6>(t_out[1]) * 2.0);",
    );
    let project = Project::with(&[("k.glsl", &source)]);
    project
        .spvkiln("build k.glsl -o out -O performance")
        .succeeds()
        .says(
            "left unoptimised, because SPIRV-Tools does not know its extension SPV_EXT_long_vector",
        )
        .says("the level `fast` uses");
    assert!(project.variant("k").get("validated").is_none());
    let built = project.spvkiln("build k.glsl -o out -O fast").succeeds();
    assert!(!built.stderr.contains("warning"), "{}", built.stderr);
    assert!(project.variant("k").get("validated").is_none());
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
