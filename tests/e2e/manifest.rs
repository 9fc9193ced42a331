//! What the manifest says of a module, and that every module is valid.

use serde_json::json;

use crate::project::{Project, run, shader, shader_with, tool};

fn built(source: &str, flags: &str) -> serde_json::Value {
    let project = Project::with(&[("t.glsl", source)]);
    project
        .spvkiln(&format!("build . -o out {flags}"))
        .succeeds();
    project.variant("t")
}

#[test]
fn every_module_of_the_example_passes_a_separate_validator_and_matches_its_entry() {
    let project = Project::new();
    project.copy("examples/kernels", "src");
    project
        .spvkiln("build src -o out")
        .succeeds()
        .says("built 219 variants from 8 templates");
    let manifest = project.json("out/manifest.json");
    let variants = manifest["variants"].as_array().unwrap();
    let listed = project.spvkiln("list src").succeeds().stdout;
    assert_eq!(
        variants
            .iter()
            .map(|variant| variant["name"].as_str().unwrap())
            .collect::<Vec<_>>(),
        listed.lines().collect::<Vec<_>>()
    );
    let mut sums = String::new();
    for variant in variants {
        let path = format!("out/{}", variant["path"].as_str().unwrap());
        run(project.command(tool("vulkan/bin/spirv-val")).args([
            "--target-env",
            "vulkan1.1",
            &path,
        ]))
        .succeeds();
        assert_eq!(variant["size"], project.bytes(&path).len());
        sums += &format!("{}  {path}\n", variant["sha256"].as_str().unwrap());
    }
    project.write("sums", sums);
    run(project
        .command("sha256sum")
        .args(["--check", "--quiet", "sums"]))
    .succeeds();
    let matmul = manifest["templates"]
        .as_array()
        .unwrap()
        .iter()
        .find(|template| template["name"] == "matmul")
        .unwrap();
    assert_eq!(
        matmul["axes"][2],
        json!({"name": "TILE_N", "values": [1, 2, 4]})
    );
    let sources: Vec<_> = project.variant("abs_half_buffer")["sources"]
        .as_array()
        .unwrap()
        .iter()
        .map(|source| source["name"].clone())
        .collect();
    assert_eq!(sources, ["unary.glsl", "indexing.glslh", "tensor.glslh"]);
}

#[test]
fn unused_bindings_are_kept_at_every_level() {
    let source = shader_with(
        "layout(set = 0, binding = 1) uniform sampler3D t_unused;\nlayout(binding = 2, set = 0) readonly buffer In { float t_in[]; };\n",
        "t_out[0] = t_in[0];",
    );
    for level in ["none", "fast", "performance", "size"] {
        let variant = built(&source, &format!("-O {level}"));
        let bindings: Vec<_> = variant["bindings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|b| json!([b["name"], b["type"], b["access"]]))
            .collect();
        assert_eq!(
            json!(bindings),
            json!([
                ["t_out", "storage_buffer", "read_write"],
                ["t_unused", "combined_image_sampler", "read"],
                ["t_in", "storage_buffer", "read"]
            ])
        );
        assert_eq!(variant["optimization"], level);
    }
}

#[test]
fn blocks_images_and_constants_are_reflected() {
    let source = "#version 450\nlayout(local_size_x_id = 0, local_size_y = 2) in;\nlayout(constant_id = 3) const int width = -4;\n\
        layout(constant_id = 4) const float gain = 0.1;\nlayout(constant_id = 5) const uint N = 3;\nstruct Light { vec3 at; float power; };\n\
        layout(set = 1, binding = 2) uniform Scene { mat4 view; Light lights[2]; } scene;\nlayout(binding = 0, rgba16f) uniform writeonly image2DArray target[3];\n\
        layout(push_constant) uniform Push { int count; vec2 shift; };\nshared vec3 tile[N * 2];\n\
        void main() { tile[width] = scene.lights[count].at * gain; imageStore(target[0], ivec3(0), vec4(tile[0], shift.x)); }\n";
    let variant = built(source, "");
    assert_eq!(
        variant["bindings"][0],
        json!({"set": 0, "binding": 0, "name": "target", "type": "storage_image", "count": 3, "access": "write",
        "image": {"dimension": "2d", "sampled_type": "float32", "format": "rgba16f", "arrayed": true}})
    );
    assert_eq!(
        variant["bindings"][1],
        json!({"set": 1, "binding": 2, "name": "scene", "type": "uniform_buffer", "access": "read", "block": "Scene", "size": 96, "members": [
        {"name": "view", "offset": 0, "type": "float32", "components": 4, "columns": 4, "matrix_stride": 16},
        {"name": "lights", "offset": 64, "type": "struct", "lengths": [2], "stride": 16, "members": [
            {"name": "at", "offset": 0, "type": "float32", "components": 3}, {"name": "power", "offset": 12, "type": "float32"}]}]})
    );
    assert_eq!(
        [
            &variant["push_constant_size"],
            &variant["push_constants"][1]["offset"],
            &variant["shared_memory_size"]
        ],
        [16, 8, 96]
    );
    let constants: Vec<_> = variant["spec_constants"]
        .as_array()
        .unwrap()
        .iter()
        .map(|c| json!([c["id"], c["name"], c["default"]]))
        .collect();
    assert_eq!(
        json!(constants),
        json!([
            [0, "local_size_x", 1],
            [3, "width", -4],
            [4, "gain", 0.1],
            [5, "N", 3]
        ])
    );
    assert_eq!(
        variant["entry_points"],
        json!([{"name": "main", "stage": "compute", "local_size": [1, 2, 1], "local_size_ids": [0, null, null]}])
    );
}

#[test]
fn features_come_from_what_the_module_does_and_not_from_its_extension_lines() {
    let enabled = [
        "EXT_shader_explicit_arithmetic_types",
        "EXT_shader_16bit_storage",
        "EXT_shader_atomic_float",
        "EXT_scalar_block_layout",
        "KHR_shader_subgroup_arithmetic",
        "EXT_shader_subgroup_extended_types_int64",
        "EXT_shader_subgroup_extended_types_float16",
    ];
    let head: String = enabled
        .iter()
        .map(|name| format!("#extension GL_{name} : require\n"))
        .collect();
    let halves = "layout(binding = 1) buffer H { float16_t h[]; };\n";
    let cases = [
        ("", "t_out[0] = 1.0;", json!([]), json!([])),
        (
            halves,
            "t_out[0] = float(h[0]);",
            json!(["storageBuffer16BitAccess"]),
            json!([]),
        ),
        (
            halves,
            "h[0] = h[1] * h[2];",
            json!(["shaderFloat16", "storageBuffer16BitAccess"]),
            json!(["VK_KHR_shader_float16_int8"]),
        ),
        // The bundled glslang leaves the capability out of this one.
        (
            halves,
            "h[0] = min(h[1], h[2]);",
            json!(["shaderFloat16", "storageBuffer16BitAccess"]),
            json!(["VK_KHR_shader_float16_int8"]),
        ),
        (
            "shared float s;\n",
            "atomicAdd(s, 1.0);",
            json!(["shaderSharedFloat32AtomicAdd"]),
            json!(["VK_EXT_shader_atomic_float"]),
        ),
        (
            "layout(binding = 1, scalar) buffer S { vec3 v[]; };\n",
            "v[1] = v[0];",
            json!(["scalarBlockLayout"]),
            json!(["VK_EXT_scalar_block_layout"]),
        ),
        (
            "",
            "t_out[0] = float(subgroupAdd(int64_t(t_out[1])));",
            json!(["shaderInt64", "shaderSubgroupExtendedTypes"]),
            json!(["VK_KHR_shader_subgroup_extended_types"]),
        ),
    ];
    for (declarations, body, features, extensions) in cases {
        let variant = built(&shader_with(&format!("{head}{declarations}"), body), "");
        assert_eq!(
            [&variant["features"], &variant["device_extensions"]],
            [&features, &extensions],
            "{body}"
        );
    }
    let newer = built(
        &shader_with(
            &format!("{head}{halves}"),
            "h[0] = subgroupAdd(h[1] * h[2]);",
        ),
        "--target-env vulkan1.2",
    );
    assert_eq!(
        [&newer["device_extensions"], &newer["subgroup_operations"]],
        [&json!([]), &json!(["arithmetic", "basic"])]
    );
}

#[test]
fn comments_give_metadata_with_every_key() {
    let comment = "/*\n * TILE_SIZE = (2, ${1 + 1}, 1)\n * WEIGHT_STORAGE = TEXTURE_2D\n * BIAS_STORAGE = BUFFER\n * WEIGHT_STORAGE_LAYOUT = x\n * REGISTER_FOR = ('blur', ['catchall', 'adreno'])\n */\n";
    assert_eq!(
        built(&shader_with(comment, ""), "")["metadata"],
        json!({"TILE_SIZE": [2, 2, 1], "WEIGHT_STORAGE": "TEXTURE_2D", "BIAS_STORAGE": "BUFFER",
        "REGISTER_FOR": [{"operator": "blur", "keys": ["catchall", "adreno"]}]})
    );
    Project::with(&[(
        "t.glsl",
        &shader_with("/*\n * TILE_SIZE = (2, 2)\n */\n", ""),
    )])
    .spvkiln("build . -o out")
    .fails_with(&["t.glsl:5", "TILE_SIZE"]);
}

#[test]
fn an_invalid_module_is_never_written() {
    let source = shader_with(
        "#extension GL_KHR_memory_scope_semantics : require\n#extension GL_EXT_spirv_intrinsics : require\nspirv_instruction(id = 128) float wrong(float a, float b);\n",
        "t_out[0] = wrong(t_out[1], t_out[2]);",
    );
    let project = Project::with(&[("t.glsl", &source)]);
    project.spvkiln("build . -o out").fails_with(&[
        "not valid for vulkan1.1",
        "t.glsl",
        "in variant t",
    ]);
    assert!(!project.path("out").exists());
}

#[test]
fn debug_information_names_files_and_never_their_folders() {
    let project = Project::with(&[("deep/folder/t.glsl", &shader("t_out[0] = 1.0;"))]);
    project.spvkiln("build deep -o out -g").succeeds();
    let module = String::from_utf8_lossy(&project.bytes("out/spv/t.spv")).into_owned();
    assert!(
        module.contains("t.glsl")
            && module.contains("t_out[0] = 1.0;")
            && !module.contains("folder")
    );
}

#[test]
fn a_push_constant_range_is_whole_words() {
    let declarations = "#extension GL_EXT_shader_16bit_storage : require\nlayout(push_constant) uniform P { uint a; float16_t b; };\n";
    let project = Project::with(&[("t.glsl", &shader_with(declarations, "t_out[a] = float(b);"))]);
    project.spvkiln("build . -o out").succeeds();
    assert_eq!(project.variant("t")["push_constant_size"], 8);
}
