//! Variants that have no case: what runs, what is skipped, and what a failure leaves alone.

use serde_json::json;

use super::{DOUBLE, WIDE_GROUP, assert_result, built, result, test};
use crate::project::{Project, checkout, shader, shader_with};

#[test]
fn every_example_kernel_passes_its_case_under_the_validation_layers() {
    let project = Project::new();
    project.copy("examples/kernels", "kernels");
    project.spvkiln("build kernels -o out").succeeds();
    test(&project, "--cases kernels --validate").succeeds();
    let (report, manifest) = (
        project.json("report.json"),
        project.json("out/manifest.json"),
    );
    let results = report["results"].as_array().unwrap();
    assert_eq!(
        results.len(),
        manifest["variants"].as_array().unwrap().len()
    );
    for result in results {
        assert_eq!(
            result["reached"],
            json!(["created", "ran", "wrote", "checked"]),
            "{result}"
        );
    }
}

#[test]
fn the_shaders_of_every_other_example_run_under_the_validation_layers() {
    let mut tested = 0;
    for example in std::fs::read_dir(checkout("examples")).unwrap() {
        let folder = example.unwrap().path().join("shaders");
        if folder.is_dir() {
            let project = Project::new();
            project.copy(folder.to_str().unwrap(), "shaders");
            project.copy_bazel_example_headers();
            project.spvkiln("build shaders -I common -o out").succeeds();
            let has_cases = project
                .files("shaders")
                .keys()
                .any(|name| name.ends_with(".test.yaml"));
            test(
                &project,
                if has_cases {
                    "--validate --cases shaders"
                } else {
                    "--validate"
                },
            )
            .succeeds()
            .says(" 0 skipped");
            tested += 1;
        }
    }
    assert!(tested > 0);
}

#[test]
fn every_kind_of_resource_is_made_from_reflection() {
    let declarations = "
        layout(set = 0, binding = 1) uniform Settings { mat3 turn; ivec2 at; } settings;
        layout(set = 0, binding = 2) uniform samplerBuffer row;
        layout(set = 0, binding = 3, r32ui) uniform uimageBuffer counts;
        layout(set = 0, binding = 7, rgba16f) uniform writeonly image3D volume;
        layout(set = 2, binding = 0) uniform isampler2DArray layers;
        layout(set = 2, binding = 1) uniform samplerCube sky;
        layout(set = 2, binding = 2) uniform texture1D ramps[3];
        layout(set = 2, binding = 3) uniform sampler plain;
        layout(set = 2, binding = 4) uniform sampler2DShadow shadow;
        layout(push_constant) uniform Arguments { layout(offset = 16) float gain; };
        layout(constant_id = 5) const int STEP = 1;\n";
    let body = "
        vec4 sum = texelFetch(row, STEP) + texelFetch(layers, ivec3(settings.at, 1), 0) + texture(sky, settings.turn[1]);
        sum += texture(sampler1D(ramps[2], plain), gain) + texture(shadow, vec3(0.5));
        imageAtomicAdd(counts, 0, 1u);
        imageStore(volume, ivec3(gl_GlobalInvocationID), sum);";
    let project = built(&[
        ("all.glsl", &shader_with(declarations, body)),
        ("idle.glsl", &shader("")),
    ]);
    test(&project, "--validate")
        .succeeds()
        .says("2 created, 2 ran, 1 wrote output");
    assert_eq!(
        result(&project, "all")["reached"],
        json!(["created", "ran", "wrote"])
    );
    // It has no output, so it owes none.
    assert_eq!(
        result(&project, "idle")["reached"],
        json!(["created", "ran"])
    );
}

#[test]
fn generated_inputs_neither_index_past_descriptors_nor_step_backwards() {
    let declarations = "layout(binding = 1) uniform sampler2D maps[3];
        layout(push_constant) uniform Arguments { int chosen; float steps[16]; };\n";
    let body = "for (int i = 0; i < 16; i++) for (float u = 0; u < 1; u += steps[i]) t_out[i] = texture(maps[chosen], vec2(u)).x;";
    test(
        &built(&[("pick.glsl", &shader_with(declarations, body))]),
        "",
    )
    .succeeds()
    .says("1 wrote output");
}

#[test]
fn vertex_and_fragment_variants_draw_with_a_generated_partner() {
    let vertex = "#version 450
        layout(binding = 0) uniform Camera { mat4 view; };
        layout(location = 0) in vec3 position;
        layout(location = 1) in mat2 turn;
        layout(location = 3) in uint kind;
        layout(location = 0) out Shared { vec2 uv; flat uint kind; } shared_out;
        layout(location = 4) out float weights[2];
        void main() {
          shared_out.uv = turn * position.xy; shared_out.kind = kind; weights = float[](1, 2);
          gl_Position = view * vec4(position.xy, 0.5, 1);
        }";
    let fragment = "#version 450
        layout(location = 1) in vec3 normal;
        layout(location = 2) flat in ivec2 id;
        layout(location = 0) out vec3 colour;
        layout(location = 2) out uint picked;
        void main() { colour = normal; picked = id.y; }";
    let geometry =
        "#version 450\nlayout(points) in;\nlayout(points, max_vertices = 1) out;\nvoid main() {}";
    let project = built(&[
        ("a.vert", vertex),
        ("a.frag", fragment),
        ("a.geom", geometry),
    ]);
    test(&project, "--validate --allow unchecked")
        .succeeds()
        .says("2 created, 2 ran, 2 wrote output");
    assert_result(
        &project,
        "a_geom",
        "unchecked",
        "no pipeline for the geometry stage",
    );
}

#[test]
fn a_skip_names_the_limit_feature_or_matrix_shape_that_is_missing() {
    let extended = |extensions: &[&str], body| {
        let lines: String = extensions
            .iter()
            .map(|name| format!("#extension {name} : require\n"))
            .collect();
        shader(body).replacen('\n', &format!("\n{lines}"), 1)
    };
    let matrix = extended(
        &["GL_KHR_cooperative_matrix", "GL_KHR_memory_scope_semantics"],
        "#pragma use_vulkan_memory_model\ncoopMatStore(coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>(1), t_out, 0, 16, 0);",
    );
    let partitioned = extended(
        &["GL_NV_shader_subgroup_partitioned"],
        "t_out[0] = subgroupPartitionNV(t_out[1]).x;",
    );
    let project = built(&[
        ("wide.glsl", WIDE_GROUP),
        ("matrix.glsl", &matrix),
        ("nv.glsl", &partitioned),
        ("ok.glsl", &shader("")),
    ]);
    test(&project, "")
        .succeeds()
        .says("1 passed, 0 failed, 3 skipped");
    assert_result(
        &project,
        "wide",
        "skipped",
        "maxComputeWorkGroupInvocations of 65536",
    );
    assert_result(
        &project,
        "matrix",
        "skipped",
        "cooperative matrix of 16x16 float32",
    );
    assert_result(&project, "nv", "skipped", "partitioned");
}

#[test]
fn a_run_in_which_everything_was_skipped_fails() {
    test(&built(&[("wide.glsl", WIDE_GROUP)]), "").fails_with(&["every variant was skipped"]);
}

#[test]
fn a_shader_that_never_ends_fails_alone() {
    let slow = shader("while (t_out[0] != 0.123) t_out[1] += 1;");
    let project = built(&[
        ("a_slow.glsl", &slow),
        ("b_fine.glsl", &shader("t_out[0] = 1.5;")),
    ]);
    test(&project, "-j 1 --timeout 15").fails_with(&["1 passed, 1 failed"]);
    assert_result(
        &project,
        "a_slow",
        "failed",
        "ran past the time limit of 15 s",
    );
}

#[test]
fn a_validation_error_fails_its_variant_and_a_changed_module_fails_its_own() {
    let doubles = shader("t_out[0] = float(double(t_out[1]) * 1.1lf);");
    let project = built(&[
        ("a.glsl", &doubles),
        ("b.glsl", &doubles),
        ("c.glsl", &doubles),
        ("d.glsl", &doubles),
    ]);
    let mut manifest = project.json("out/manifest.json");
    (1..3).for_each(|index| manifest["variants"][index]["features"] = json!([]));
    project.write("out/manifest.json", manifest.to_string());
    project.write("out/spv/d.spv", "something else");
    test(&project, "--validate -j 1").fails_with(&["1 passed, 3 failed"]);
    assert_result(&project, "b", "failed", "shaderFloat64");
    assert_result(&project, "c", "failed", "validation error VUID-");
    assert_result(
        &project,
        "d",
        "failed",
        "not the module that the manifest describes",
    );
}

#[test]
fn descriptor_heaps_and_residency_are_unchecked_and_do_not_crash_lavapipe() {
    let heap = "#extension GL_EXT_descriptor_heap : require
#extension GL_EXT_nonuniform_qualifier : require
layout(descriptor_heap) uniform texture2D images[];
layout(descriptor_heap) uniform sampler samplers[];
layout(location = 0) out vec4 color;
void main() { color = texture(sampler2D(images[0], samplers[0]), vec2(0.5)); }";
    let sparse = "#extension GL_ARB_sparse_texture2 : require
layout(binding = 0) uniform sampler2D image;
layout(location = 0) out vec4 color;
void main() { if (!sparseTexelsResidentARB(sparseTextureARB(image, vec2(0.5), color))) color = vec4(0); }";
    let project = built(&[
        ("heap.frag", &format!("#version 450\n{heap}")),
        ("sparse.frag", &format!("#version 450\n{sparse}")),
        ("plain.glsl", DOUBLE),
    ]);
    test(&project, "").fails_with(&["1 passed, 0 failed", "2 unchecked"]);
    assert_result(&project, "heap_frag", "unchecked", "no descriptor heap");
    assert_result(&project, "sparse_frag", "unchecked", "no sparse image");
}
