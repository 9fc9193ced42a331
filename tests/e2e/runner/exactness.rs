//! A case sees exactly the values that it gave, and checks all that it claims to.

use super::{assert_result, built, result, spvkiln, test};
use crate::project::{run, tool};

fn compute(declarations: &str, body: &str) -> String {
    format!(
        "#version 460\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n{declarations}\nvoid main() {{\n{body}\n}}\n"
    )
}

#[test]
fn neither_an_expression_nor_the_shader_sees_padding() {
    let blocks = |ty: &str| {
        format!(
            "layout(binding = 0) buffer Out {{ int o[]; }};\nlayout(binding = 1) buffer In {{ {ty} a[]; }};"
        )
    };
    let least = "o[0] = int(min(a[0], min(a[1], a[2])));\no[1] = a.length();";
    let words = blocks("uint8_t") + "\nlayout(binding = 1) buffer Words { uint words[]; };";
    let project = built(&[
        ("bytes.comp", &compute(&blocks("uint8_t"), least)),
        ("halves.comp", &compute(&blocks("float16_t"), least)),
        (
            "by_words.comp",
            &compute(&words, "o[0] = int(words[0] >> 8 & 255);\no[1] = 3;"),
        ),
        (
            "zero.comp",
            &compute(&blocks("uint8_t"), "o[0] = 0;\no[1] = 4;"),
        ),
        (
            "k.test.yaml",
            "- {name: least, variants: '*', inputs: {a: [8, 3, 6]}, expect: {o: [min(a), len(a)]}}",
        ),
    ]);
    test(&project, "--cases src --validate")
        .exits(1)
        .says("3 passed, 1 failed");
    assert_result(&project, "zero", "failed", "expected 3, got 0");
}

#[test]
fn a_constant_sizes_the_arrays_that_a_case_fills_and_checks() {
    let declarations = "layout(constant_id = 0) const int N = 1;\nlayout(binding = 0) buffer Out { float o[2 * N]; };\n\
        layout(binding = 1) buffer In { float first; float a[N]; };\nlayout(push_constant) uniform P { float p[N]; };";
    let project = built(&[
        (
            "right.comp",
            &compute(
                declarations,
                "for (int k = 0; k < 2 * N; k++) o[k] = a[k / 2] + p[k / 2];",
            ),
        ),
        (
            "short.comp",
            &compute(
                declarations,
                "for (int k = 0; k < 2 * N - 1; k++) o[k] = a[k / 2] + p[k / 2];",
            ),
        ),
        (
            "k.test.yaml",
            "- {name: all, variants: '*', spec: {N: 9}, push: {p: 1}, inputs: {a: {range: [0, 9]}}, expect: {o: 'a[i // 2] + 1'}}",
        ),
    ]);
    test(&project, "--cases src --validate").exits(1);
    assert_result(&project, "right", "passed", "");
    assert_result(&project, "short", "failed", "o[17]: expected 9");
}

#[test]
fn a_constant_sizes_an_array_of_descriptors() {
    let declarations = "layout(constant_id = 0) const int N = 2;\nlayout(binding = 0) buffer Part { int v[]; } part[N];";
    let project = built(&[
        (
            "k.comp",
            &compute(
                declarations,
                "for (int k = 0; k < N; k++) part[k].v[0] = k;",
            ),
        ),
        (
            "k.test.yaml",
            "- {name: last, variants: k, spec: {N: 4}, expect: {'part[3]': [3]}}",
        ),
    ]);
    test(&project, "--cases src --validate")
        .succeeds()
        .says("1 checked by a case");
}

#[test]
fn a_run_in_which_no_case_could_run_fails() {
    let project = built(&[
        (
            "k.comp",
            &compute("layout(binding = 0) buffer Out { int o[]; };", "o[0] = 1;"),
        ),
        (
            "k.yaml",
            "k: {generate_variant_forall: {SUBGROUP_SIZE: [VALUE: 0, VALUE: 128]}}",
        ),
        (
            "k.test.yaml",
            "- {name: wide, variants: k_128, expect: {o: [2]}}",
        ),
    ]);
    test(&project, "--cases src").fails_with(&["none could be run"]);
    assert_eq!(result(&project, "k_128")["cases"][0]["status"], "skipped");
    test(&project, "--cases src --shard 2/2").fails_with(&["none could be run"]);
    test(&project, "--cases src --filter k_0").succeeds();
    project
        .spvkiln("build src -o out --profile vulkan1.1 --leave-out-misfits")
        .succeeds();
    test(&project, "--cases src").fails_with(&["none could be run"]);
}

#[test]
fn an_id_that_stands_on_two_constants_is_set() {
    let declarations = "layout(local_size_x_id = 0) in;\nlayout(constant_id = 0) const uint WIDTH = 32;\n\
        layout(binding = 0) buffer Out { uint o[]; };";
    let project = built(&[
        (
            "k.comp",
            &compute(
                declarations,
                "o[0] = gl_WorkGroupSize.x;\no[1] = WIDTH;\no[2 + gl_LocalInvocationIndex] = 1;",
            ),
        ),
        (
            "k.test.yaml",
            "- {name: agree, variants: k, sizes: {o: 34}, expect: {o: 'WIDTH if i < 2 else 1'}}",
        ),
    ]);
    test(&project, "--cases src").succeeds();
}

#[test]
fn a_case_runs_if_its_constants_make_the_variant_fit() {
    let declarations = "layout(constant_id = 0) const uint SIZE = 1000000;\nshared uint tile[SIZE];\n\
        layout(binding = 0) buffer Out { uint o[]; };";
    let project = built(&[
        (
            "k.comp",
            &compute(declarations, "tile[o[1]] = SIZE;\no[0] = tile[o[2]];"),
        ),
        (
            "k.test.yaml",
            "- {name: small, variants: k, spec: {SIZE: 8}, inputs: {o: [0, 0, 0]}, expect: {o: [8]}}\n- {name: large, variants: k, expect: {o: [1]}}",
        ),
    ]);
    test(&project, "--cases src")
        .succeeds()
        .says("1 checked by a case");
    assert_result(
        &project,
        "k",
        "passed",
        "skipped case `large` (src/k.test.yaml:2:3): needs maxComputeSharedMemorySize",
    );
}

#[test]
fn a_variant_runs_on_a_device_with_only_its_own_features() {
    let block = "layout(binding = 0) buffer Out { uint o[]; };";
    let model = format!(
        "#pragma use_vulkan_memory_model\n#extension GL_KHR_memory_scope_semantics : require\n{block}"
    );
    let project = built(&[
        ("a.comp", &compute(&model, "o[0] = 1;")),
        ("b.comp", &compute(block, "atomicAdd(o[0], 1);")),
    ]);
    let settings = format!(
        "khronos_validation.log_filename = {}\n",
        project.path("layer.log").display()
    );
    project.write("vk_layer_settings.txt", settings);
    let mut command = spvkiln(&project, "test out -j 1");
    command
        .env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation")
        .env(
            "VK_LAYER_PATH",
            tool("vulkan/share/vulkan/explicit_layer.d"),
        );
    run(command.env("LD_LIBRARY_PATH", tool("vulkan/lib"))).succeeds();
    assert!(
        !project.read("layer.log").contains("VUID"),
        "{}",
        project.read("layer.log")
    );
}
