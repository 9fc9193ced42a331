//! Stages that are declared as one program.

use serde_json::json;

use crate::project::{Project, shader};

const ENTRIES: &str = "sky.vert: {program: sky}\nsky.frag: {program: sky}\n";

fn sky(vertex: &str, fragment: &str) -> Project {
    Project::with(&[
        ("s/sky.vert", vertex),
        ("s/sky.frag", fragment),
        ("s/sky.yaml", ENTRIES),
    ])
}

/// Each stage's declarations start on line 2.
fn stages(vertex: &str, fragment: &str) -> Project {
    let stage = |declarations| format!("#version 450\n{declarations}\nvoid main() {{}}\n");
    sky(&stage(vertex), &stage(fragment))
}

/// A triangle list whose colour is a product of what both stages are given.
fn painted() -> Project {
    let vertex = "#version 450
layout(location = 0) in vec2 position;
layout(location = 2) flat out float shade;
layout(binding = 0) uniform Light { float gain; float bias; };
layout(push_constant) uniform Push { float scale; };
void main() { shade = gain * scale; gl_Position = vec4(position, 0, 1); }
";
    let fragment = "#version 450
layout(location = 2) flat in float shade;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform Light { float gain; float bias; };
layout(set = 1, binding = 4) readonly buffer Table { float table[]; };
layout(push_constant) uniform Push { layout(offset = 4) float alpha; };
void main() { color = vec4(shade, bias, table[0], alpha); }
";
    sky(vertex, fragment)
}

#[test]
fn every_disagreement_is_reported_at_the_lines_of_both_stages() {
    let project = stages(
        "layout(binding = 0) uniform Camera { mat4 view; } camera;\nlayout(location = 0) out vec2 uv;",
        "layout(binding = 0) uniform sampler2D clouds;\nlayout(location = 0) in vec4 uv;\nlayout(location = 3) in vec3 normal;",
    );
    for command in ["build s -o out", "check s", "check s --filter sky_vert"] {
        project.spvkiln(command).fails_with(&[
            "binding 0 of set 0 is a combined image sampler in the fragment stage, but a uniform buffer in the vertex stage",
            "location 0 is vec4 in the fragment stage, but vec2 in the vertex stage",
            "the fragment stage reads location 3, which the vertex stage does not write",
            "sky.frag:2", "sky.frag:3", "sky.frag:4", "sky.vert:2", "sky.vert:3",
        ]);
    }
    assert!(!project.path("out/manifest.json").exists());
}

#[test]
fn stages_disagree_on_types_components_images_and_members() {
    for (vertex, fragment, message) in [
        (
            "layout(location = 0) out int n;",
            "layout(location = 0) flat in uint n;",
            "uint in the fragment stage, but int",
        ),
        (
            "layout(location = 0) out mat2 m;",
            "layout(location = 0) in mat3x2 m;",
            "reads location 2",
        ),
        (
            "layout(location = 0) out float a;",
            "layout(location = 0, component = 1) in float a;",
            "reads location 0",
        ),
        (
            "layout(binding = 1) uniform sampler2D t;",
            "layout(binding = 1) uniform sampler3D t;",
            "binding 1 of set 0",
        ),
        (
            "layout(binding = 0) uniform B { float a; float b; };",
            "layout(binding = 0) uniform B { float b; float a; };",
            "at offset",
        ),
        (
            "layout(binding = 0) uniform B { mat4 m; };",
            "layout(binding = 0, row_major) uniform B { mat4 m; };",
            "row-major",
        ),
        (
            "layout(push_constant) uniform P { vec4 a; };",
            "layout(push_constant) uniform P { int n; };",
            "the push constants",
        ),
    ] {
        stages(vertex, fragment)
            .spvkiln("build s -o out")
            .fails_with(&[message]);
    }
}

#[test]
fn stages_may_leave_out_and_rename_what_they_share() {
    for (vertex, fragment) in [
        (
            "layout(location = 0) out vec2 a; layout(location = 1) out vec2 b;",
            "layout(location = 1) in vec2 other;",
        ),
        (
            "layout(location = 0) out V { vec2 a; vec3 b; } v;",
            "layout(location = 0) in V { vec2 a; vec3 b; } w;",
        ),
        (
            "layout(binding = 0) uniform B { mat4 m; vec4 rest; };",
            "layout(binding = 0) uniform C { mat4 view; };",
        ),
        (
            "layout(binding = 0) uniform texture2D t;",
            "layout(binding = 0) uniform sampler2D t;",
        ),
    ] {
        stages(vertex, fragment)
            .spvkiln("build s -o out")
            .succeeds();
    }
}

#[test]
fn a_shorter_input_needs_maintenance4() {
    let project = stages(
        "layout(location = 0) out vec4 uv;",
        "layout(location = 0) in vec2 uv;",
    );
    project.spvkiln("build s -o out").succeeds();
    assert_eq!(
        project.variant("sky_frag")["features"],
        json!(["maintenance4"])
    );
    project
        .spvkiln("build s -o out --profile vulkan1.2")
        .fails_with(&["maintenance4", "sky.frag:2"]);
    project
        .spvkiln("build s -o out --profile vulkan1.3")
        .succeeds();
}

#[test]
fn arrays_for_each_vertex_meet_plain_variables() {
    let project = stages(
        "layout(location = 0) out vec2 uv;",
        "layout(location = 1) in vec3 normal;",
    );
    project.write(
        "s/sky.geom",
        "#version 450\nlayout(triangles) in;\nlayout(points, max_vertices = 1) out;\n\
        layout(location = 0) in vec2 uv[];\nlayout(location = 1) out vec3 normal;\nvoid main() {}",
    );
    project.write("s/more.yaml", "sky.geom: {program: sky}");
    project.spvkiln("build s -o out").succeeds();
    assert_eq!(
        project.json("out/manifest.json")["programs"][0]["variants"],
        json!(["sky_vert", "sky_geom", "sky_frag"])
    );
    project
        .spvkiln("test out --filter sky")
        .exits(1)
        .says("geometry");
}

#[test]
fn a_program_must_be_one_pipeline() {
    for (entries, message) in [
        (
            "sky.vert: {program: sky}\nsky.frag: {program: skye}",
            "has only a vertex stage",
        ),
        (
            "sky.vert: {program: sky}\nk: {program: sky}",
            "no pipeline can hold together",
        ),
        (
            "sky.vert: {program: k}\nsky.frag: {program: k}",
            "has the name of a variant",
        ),
        (
            "sky.vert: {program: sky, shader_variants: [NAME: a, NAME: b]}\nsky.frag: {program: sky}",
            "more than one vertex stage",
        ),
    ] {
        let project = stages("", "");
        project.write("s/k.comp", shader(""));
        project.write("s/sky.yaml", entries);
        project
            .spvkiln("build s -o out")
            .fails_with(&[message, "sky.yaml:1"]);
    }
}

#[test]
fn a_computed_name_gives_a_program_for_each_variant() {
    let project = stages("", "// ${FOG}");
    project.write("s/sky.yaml", "sky.vert: {program: [sky_0, sky_1]}\nsky.frag:\n  generate_variant_forall: {FOG: [0, 1]}\n  computed: {program: 'f\"sky_{FOG}\"'}");
    project.spvkiln("build s -o out --deny-warnings").succeeds();
    assert_eq!(
        project.json("out/manifest.json")["programs"][1]["variants"],
        json!(["sky_vert", "sky_frag_1"])
    );
}

#[test]
fn the_registries_give_the_merged_layout() {
    let project = painted();
    project.write("main.cpp", r#"#include <cassert>
#include <cstring>
#include "shaders.hpp"
static_assert(sizeof(shaders::layouts::sky::PushConstants) == 8 && shaders::layouts::sky::table_binding == 4);
int main() {
  const spvkiln_program *sky = shaders_find_program("sky");
  assert(!shaders_find_program("sea") && sky->shader_count == 2 && !strcmp(shaders_at(sky->shaders[0])->name, "sky_vert"));
  assert(sky->push_constant_size == 8 && sky->push_constant_stages == 0x11 && sky->binding_count == 2);
  assert(sky->bindings[0].stages == 0x11 && sky->bindings[0].type == 6);
  assert(sky->bindings[1].stages == 0x10 && sky->bindings[1].set == 1 && sky->bindings[1].binding == 4);
}"#);
    project.write("main.rs", r#"mod shaders { include!("out/shaders.rs"); }
fn main() {
    let sky = shaders::programs::find("sky").unwrap();
    assert_eq!(sky.variants, [shaders::Variant::sky_vert, shaders::Variant::sky_frag]);
    assert_eq!((sky.push_constant_size, sky.push_constant_stages), (8, 0x11));
    assert_eq!(Vec::from_iter(sky.bindings.iter().map(|b| (b.set, b.binding, b.stages))), [(0, 0, 0x11), (1, 4, 0x10)]);
}"#);
    project
        .shell(
            "spvkiln build s -o built; spvkiln registry built -o out --registry cpp --registry rust
        c++ -std=c++17 -Wall -Wextra -Werror -Iout main.cpp -x c++ out/*.c -o cpp; ./cpp
        rustc --edition 2024 -D warnings main.rs; ./main",
        )
        .succeeds();
}

#[test]
fn a_test_draws_with_the_real_pair() {
    let project = painted();
    project.write(
        "s/sky.test.yaml",
        "- name: both stages have their say
  variants: sky
  push: {scale: 3, alpha: 0.5}
  inputs: {position: [-1, -1, 3, -1, -1, 3], gain: 2, bias: 7, table: [9]}
  expect: {color: '[6, 7, 9, 0.5][c]'}",
    );
    project.spvkiln("build s -o out").succeeds();
    project
        .spvkiln("test out --cases s --validate")
        .succeeds()
        .says("3 passed");
    project
        .spvkiln("check s --cases s --deny-warnings")
        .succeeds();

    project.edit("s/sky.vert", "gain * scale", "gain + scale");
    project.spvkiln("build s -o changed").succeeds();
    for device in ["lavapipe", "simulator"] {
        project
            .spvkiln(&format!("test changed --cases s --device {device}"))
            .fails_with(&["both stages have their say"]);
        project
            .spvkiln(&format!(
                "test changed --against out --filter sky --device {device}"
            ))
            .fails_with(&["color"]);
    }
}

#[test]
fn a_program_that_transforms_its_vertices_is_drawn_without_a_case() {
    let vertex = "#version 450
layout(location = 0) in vec3 position;
layout(location = 0) out vec2 uv;
layout(binding = 0) uniform Camera { mat4 view; };
layout(push_constant) uniform Push { mat4 model; };
void main() { uv = position.xy; gl_Position = view * model * vec4(position, 1); }
";
    let fragment = "#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() { color = vec4(uv, 0, 1); }
";
    let project = sky(vertex, fragment);
    project.spvkiln("build s -o out").succeeds();
    for command in [
        "test out",
        "test out --device simulator",
        "test out --device simulator --against-device",
    ] {
        project.spvkiln(command).succeeds().says("3 wrote output");
    }

    project.edit(
        "s/sky.frag",
        "color = vec4(uv, 0, 1);",
        "vec2 unset; color = vec4(uv, unset);",
    );
    project
        .spvkiln("check s --filter sky --deny-warnings")
        .fails_with(&["`unset`", "sky.frag:4"]);
}

#[test]
fn a_second_entry_for_a_stage_is_to_be_merged_with_the_first() {
    let project = stages("", "");
    project.write("s/more.yaml", "sky.vert: {debug_info: names}\n");
    project
        .spvkiln("build s -o out")
        .fails_with(&["two entries are named `sky.vert`", "merge"]);
}

/// A program whose vertex stage has these declarations and, on line 5, this body. It paints `shade.x`.
fn shaded(declarations: &str, body: &str) -> Project {
    let vertex = format!(
        "#version 450
{declarations}
layout(location = 0) in vec2 position; layout(location = 0) flat out vec2 shade;
void main() {{ gl_Position = vec4(position, 0, 1);
  {body}
}}"
    );
    let fragment = "#version 450
layout(location = 0) flat in vec2 shade;
layout(location = 0) out vec4 color;
void main() { color = vec4(shade.x); }
";
    sky(&vertex, fragment)
}

#[test]
fn no_fill_takes_a_vertex_stage_past_its_descriptors() {
    let project = shaded(
        "layout(binding = 0) uniform Frame { vec2 tint; } frames[2]; layout(push_constant) uniform Push { int frame; };",
        "shade = frames[(frame - 1) * 1000000].tint;",
    );
    project.spvkiln("build s -o out").succeeds();
    project
        .spvkiln("test out --filter sky")
        .succeeds()
        .says("1 wrote output");
}

#[test]
fn a_case_finds_a_fault_in_the_vertex_stage_at_its_line() {
    let project = shaded(
        "layout(push_constant) uniform Push { int n; };",
        "shade = vec2(12 / (n - 77));",
    );
    let case = |n: u32| {
        format!(
            "- {{name: c, variants: sky, push: {{n: {n}}}, inputs: {{position: [-1, -1, 3, -1, -1, 3]}}}}"
        )
    };
    let check = "check s --cases s --filter sky";
    project.write("s/sky.test.yaml", case(77));
    project
        .spvkiln(check)
        .fails_with(&["error[division-by-zero]", "sky.vert:5"]);
    project.write("s/sky.test.yaml", case(78));
    project.spvkiln(check).succeeds();
}

#[test]
fn an_unset_output_that_the_next_stage_may_ignore_fails_no_case() {
    let project = shaded("", "shade.x = 2;");
    project.write(
        "s/sky.test.yaml",
        "- {name: c, variants: sky, inputs: {position: [-1, -1, 3, -1, -1, 3]}, expect: {color: '2'}}",
    );
    project
        .spvkiln("check s --cases s --filter sky")
        .succeeds()
        .says("warning[unwritten-output]: `shade.y`");
}
