//! `--names path`, and which file an entry or a language belongs to.

use super::VERTEX;
use crate::project::{Project, shader, tool};

fn two_folders() -> Project {
    Project::with(&[
        ("s/sky/base.vert", VERTEX),
        ("s/sea/deep/base.vert", VERTEX),
        ("s/top.comp", &shader("")),
    ])
}

#[test]
fn namesakes_build_by_path_and_the_error_without_it_says_so() {
    let project = two_folders();
    project
        .spvkiln("build s -o out")
        .fails_with(&["two templates are named `base_vert`", "--names path"]);
    for source in ["s", "./s/", "s/sky/..", "$PWD/s"] {
        project
            .shell(&format!("spvkiln build {source} -o out --names path"))
            .succeeds();
        assert_eq!(
            project.variant_names(),
            ["sea_deep_base_vert", "sky_base_vert", "top"]
        );
    }
}

#[test]
fn paths_that_give_one_name_are_refused() {
    let project = Project::with(&[("s/a/b_c.comp", &shader("")), ("s/a_b/c.comp", &shader(""))]);
    project.spvkiln("build s -o out --names path").fails_with(&[
        "`a_b_c`",
        "a/b_c.comp",
        "a_b/c.comp",
    ]);
}

#[test]
fn an_entry_names_a_shader_beside_it_or_by_its_path_or_by_its_whole_name() {
    let axis = "{define_parameters: true, generate_variant_forall: {N: [1]}}";
    for (file, key) in [
        ("s/sky/v.yaml", "base_vert"),
        ("s/v.yaml", "sky/base.vert"),
        ("s/v.yaml", "sky_base_vert"),
    ] {
        let project = two_folders();
        project.write(file, format!("{key}: {axis}"));
        project.spvkiln("build s -o out --names path").succeeds();
        assert_eq!(
            project.variant_names(),
            ["sea_deep_base_vert", "sky_base_vert_1", "top"],
            "{key}"
        );
    }
    let project = two_folders();
    project.write("s/v.yaml", format!("base_vert: {axis}"));
    project
        .spvkiln("build s -o out --names path")
        .fails_with(&["write `FOLDER/FILE`"]);
}

#[test]
fn an_entry_goes_to_the_shader_and_not_to_a_header_of_the_same_stem() {
    let project = Project::with(&[
        ("s/rows.glsl", "void helper() {}\n"),
        (
            "s/rows.comp",
            "#version 450\n#include \"rows.glsl\"\nvoid main() { helper(); }\n",
        ),
        ("s/rows.yaml", "rows: {shader_variants: [{NAME: rows_f32}]}"),
    ]);
    project.spvkiln("build s -o out --deny-warnings").succeeds();
    assert_eq!(project.variant_names(), ["rows_f32"]);
    assert_eq!(
        project.variant("rows_f32")["sources"][0]["name"],
        "rows.comp"
    );
}

#[test]
fn hlsl_under_any_name_is_declared_by_a_flag_or_by_its_entry() {
    let hlsl = "float4 main(float3 p : POSITION) : SV_Position { return float4(p, 1); }\n";
    let project = Project::with(&[("s/a.vert", hlsl), ("s/plain.glsl", &shader(""))]);
    let build = format!(
        "build s -o out --env COMPILER=glslc --compiler glslc={}",
        tool("vulkan/bin/glslc").display()
    );
    project.spvkiln(&build).exits(1);
    project.spvkiln(&format!("{build} -x hlsl")).succeeds();
    assert_eq!(project.variant_names(), ["a_vert", "plain"]);

    project.write("s/b.fx", hlsl);
    project.write("s/v.yaml", "a.vert: {language: hlsl}\nb.fx: {language: hlsl, stage: vertex, shader_variants: [NAME: b]}");
    project.spvkiln(&build).succeeds();
    assert_eq!(project.variant_names(), ["a_vert", "b", "plain"]);
    assert_eq!(project.variant("b")["stage"], "vertex");
}
