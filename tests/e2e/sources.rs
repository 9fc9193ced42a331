//! Which files are sources, how includes are found, and files as people save them.

use crate::project::{Project, assert_same_files, shader, shader_with};

fn including(header: &str) -> String {
    shader_with(&format!("#include \"{header}\"\n"), "t_out[0] = GAIN;")
}

fn gain(value: u32) -> String {
    format!("const float GAIN = {value}.0;\n")
}

#[track_caller]
fn assert_gain(project: &Project, flags: &str, value: u32) {
    project.spvkiln(&format!("build {flags} -o out")).succeeds();
    let wanted = (value as f32).to_le_bytes();
    assert!(
        project
            .bytes("out/spv/t.spv")
            .chunks(4)
            .any(|word| word == wanted),
        "GAIN is not {value}"
    );
}

#[test]
fn an_include_is_looked_for_beside_its_includer_then_in_include_folders_then_by_name() {
    let project = Project::with(&[
        ("src/a/t.glsl", &including("g.glslh")),
        ("src/b/g.glslh", &gain(3)),
    ]);
    assert_gain(&project, "src", 3);
    project.write("src/c/g.glslh", gain(4));
    project
        .spvkiln("build src -o out")
        .fails_with(&["t.glsl:4", "src/b/g.glslh or src/c/g.glslh"]);
    project.write("inc/g.glslh", gain(5));
    assert_gain(&project, "src -I inc", 5);
    project.write("src/a/g.glslh", gain(6));
    assert_gain(&project, "src -I inc", 6);
}

#[test]
fn an_include_with_wrong_folders_is_an_error() {
    let project = Project::with(&[
        ("src/game/t.glsl", &including("desktop/g.glslh")),
        ("src/phone/g.glslh", &gain(3)),
    ]);
    project
        .spvkiln("build src -o out")
        .fails_with(&["t.glsl:4", "lies in another folder"]);
    project.write("src/desktop/g.glslh", gain(4));
    assert_gain(&project, "src --strict-includes --deny-warnings", 4);
}

#[test]
fn an_include_cannot_read_beyond_the_declared_sources() {
    let project = Project::with(&[("secret.h", &gain(3)), ("src/gain.glslh", &gain(3))]);
    for header in ["../secret.h", project.path("secret.h").to_str().unwrap()] {
        project.write("src/t.glsl", including(header));
        project
            .spvkiln("build src -o out")
            .fails_with(&["t.glsl:4", "cannot include", "declared"]);
        project
            .spvkiln("build src/t.glsl -o out")
            .fails_with(&["cannot include"]);
    }
    project.write("src/t.glsl", including("gian.glslh"));
    project
        .spvkiln("build src -o out")
        .fails_with(&["did you mean `gain.glslh`?"]);
}

#[test]
fn a_named_file_sees_the_headers_beside_it_unless_includes_are_strict() {
    let project = Project::with(&[
        ("src/t.glsl", &including("g.glslh")),
        ("src/g.glslh", &gain(3)),
    ]);
    assert_gain(&project, "src/t.glsl", 3);
    project
        .spvkiln("build src/t.glsl --strict-includes -o out")
        .fails_with(&["cannot include `g.glslh`"]);
    assert_gain(
        &project,
        "src/t.glsl --strict-includes --header src/g.glslh",
        3,
    );
}

#[test]
fn an_include_that_a_condition_leaves_out_need_not_exist() {
    Project::with(&[(
        "t.glsl",
        &shader_with("#if 0\n#include \"none.h\"\n#endif\n", ""),
    )])
    .spvkiln("build . -o out")
    .succeeds();
}

#[test]
fn a_header_has_its_own_parameters_and_may_have_variants() {
    let variants = "g:\n  generate_variant_forall: {N: [{RANGE: [2, 3]}]}\n";
    let project = Project::with(&[
        ("inc/g.glslh", "const float GAIN = ${N}.0;\n"),
        ("inc/g.yaml", variants),
        ("inc/unused.glsl", "broken"),
    ]);
    project.write("src/t.glsl", including("g_${N + 1}.glslh"));
    project.write(
        "src/t.yaml",
        "t:\n  parameter_names_with_default_values: {N: 2}\n",
    );
    assert_gain(&project, "src -I inc", 3);
    assert_eq!(project.spvkiln("list src -I inc").stdout, "t\n");
    project.write("src/g_3.glslh", "\nconst float GAIN = ${N}.0;\n");
    project
        .spvkiln("build src -o out")
        .fails_with(&["g_3.glslh:2", "'N' is not defined"]);
}

#[test]
fn an_error_in_a_header_points_into_the_header() {
    let project = Project::with(&[
        ("t.glsl", &including("g.glslh")),
        (
            "g.glslh",
            "$for i in range(3):\n  int a${i};\nconst float GAIN = nope;\n",
        ),
    ]);
    project
        .spvkiln("build . -o out")
        .fails_with(&["g.glslh:3:20"]);
}

#[test]
fn a_shader_that_another_source_includes_is_a_header() {
    let project = Project::with(&[
        ("t.comp", &including("types.glsl")),
        ("types.glsl", &gain(2)),
        ("unused.glslh", "#include \"part.glsl\"\n"),
        ("part.glsl", "int x;\n"),
    ]);
    assert_eq!(project.spvkiln("list .").succeeds().stdout, "t\n");
}

#[test]
fn every_stage_builds_and_is_named_by_its_extension() {
    let (ray, mesh) = (
        "#extension GL_EXT_ray_tracing : require",
        "#extension GL_EXT_mesh_shader : require",
    );
    let stages = [
        ("vert", "vertex", String::new()),
        ("frag", "fragment", String::new()),
        (
            "geom",
            "geometry",
            "layout(points) in; layout(points, max_vertices = 1) out;".into(),
        ),
        (
            "tesc",
            "tessellation_control",
            "layout(vertices = 3) out;".into(),
        ),
        (
            "tese",
            "tessellation_evaluation",
            "layout(triangles) in;".into(),
        ),
        ("task", "task", mesh.into()),
        (
            "mesh",
            "mesh",
            format!("{mesh}\nlayout(triangles, max_vertices = 3, max_primitives = 1) out;"),
        ),
        ("rgen", "ray_generation", ray.into()),
        ("rint", "intersection", ray.into()),
        ("rahit", "any_hit", ray.into()),
        ("rchit", "closest_hit", ray.into()),
        ("rmiss", "miss", ray.into()),
        ("rcall", "callable", ray.into()),
    ];
    let project = Project::with(&[
        (
            "said.glsl",
            "#version 450\n#pragma shader_stage(fragment)\nvoid main() {}\n",
        ),
        ("sky.comp", &shader("")),
    ]);
    stages.iter().for_each(|(extension, _, head)| {
        project.write(
            &format!("sky.{extension}"),
            format!("#version 460\n{head}\nvoid main() {{}}\n"),
        )
    });
    project
        .spvkiln("build . -o out --target-env vulkan1.2")
        .succeeds();
    for (extension, stage, _) in stages {
        assert_eq!(project.variant(&format!("sky_{extension}"))["stage"], stage);
    }
    assert_eq!(
        [
            &project.variant("said")["stage"],
            &project.variant("sky")["stage"]
        ],
        ["fragment", "compute"]
    );
}

#[test]
fn a_built_folder_is_told_from_sources() {
    let project = Project::with(&[("src/a.comp", "#version 450\nvoid main() {}\n")]);
    project.spvkiln("build src -o out").succeeds();
    project
        .spvkiln("check out")
        .fails_with(&["no shader was found in out", "a built folder"]);
}

#[test]
fn a_header_is_not_suggested_for_its_extension_alone() {
    for (wanted, is_suggested) in [
        ("color.glsl", false),
        ("comon.glsl", true),
        ("common.glslh", true),
    ] {
        let shader = format!("#version 450\n#include \"{wanted}\"\nvoid main() {{}}\n");
        let project = Project::with(&[("src/a.comp", &shader), ("src/common.glsl", "")]);
        let message = project.spvkiln("build src -o out").exits(1).stderr;
        assert!(message.contains("name its folder with -I"), "{message}");
        assert_eq!(
            message.contains("did you mean `common.glsl`"),
            is_suggested,
            "{message}"
        );
    }
}

#[test]
fn finding_no_shader_is_an_error_and_bad_usage_exits_2() {
    let project = Project::with(&[("src/notes.txt", "")]);
    project
        .spvkiln("build src -o out")
        .fails_with(&["no shader was found in src"]);
    project
        .spvkiln("build nowhere -o out")
        .fails_with(&["cannot read nowhere"]);
    [
        "build src",
        "build src -o out -O3",
        "build src -o out --env X",
        "build src -o out -j 0",
        "bake",
    ]
    .iter()
    .for_each(|line| drop(project.spvkiln(line).exits(2)));
}

#[test]
fn expand_does_not_write_over_its_sources() {
    let project = Project::with(&[("src/t.glsl", "${1}\n")]);
    project
        .spvkiln("expand src -o src")
        .fails_with(&["holds sources"]);
    assert_eq!(project.read("src/t.glsl"), "${1}\n");
}

const HEADER: &str = "// café\n#define TWICE(x) \\\n    ((x) + (x))\n";
const VARIANTS: &str = "t:\n    parameter_names_with_default_values:\n        NEGATE: no # café\n    shader_variants:\n        - NAME: a\n        - NAME: b\n          NEGATE: yes\n";

fn template() -> String {
    shader_with(
        "#include \"h.glslh\"\n",
        "    $if NEGATE:\n        t_out[0] = -t_out[0];\n\n        t_out[1] = 1.0;\n    t_out[0] = TWICE(t_out[0]);",
    )
}

#[test]
fn files_as_people_save_them_give_the_same_modules() {
    let wide = |text: &str| {
        format!("\u{feff}{text}")
            .encode_utf16()
            .collect::<Vec<u16>>()
    };
    type Save<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let forms: [(&str, Save); 8] = [
        ("clean", &|text| text.into()),
        ("windows", &|text| {
            format!("\u{feff}{}", text.replace('\n', "\r\n")).into()
        }),
        ("utf16le", &|text| {
            wide(text).into_iter().flat_map(u16::to_le_bytes).collect()
        }),
        ("utf16be", &|text| {
            wide(text).into_iter().flat_map(u16::to_be_bytes).collect()
        }),
        ("latin1", &|text| text.chars().map(|c| c as u8).collect()),
        ("tabs", &|text| text.replace("    ", "\t").into()),
        ("trailing", &|text| text.replace('\n', "  \n").into()),
        ("unended", &|text| text.trim_end().into()),
    ];
    let project = Project::new();
    for (form, save) in forms {
        for (name, text) in [
            ("t.glsl", template().as_str()),
            ("h.glslh", HEADER),
            ("t.yaml", VARIANTS),
        ] {
            project.write(&format!("{form}/{name}"), save(text));
        }
        project
            .spvkiln(&format!("build {form} -o out-{form} --no-cache"))
            .succeeds();
        assert_same_files(
            &project.files("out-clean/spv"),
            &project.files(&format!("out-{form}/spv")),
        );
    }
    assert_ne!(
        project.bytes("out-clean/spv/a.spv"),
        project.bytes("out-clean/spv/b.spv")
    );
    assert_same_files(&project.files("out-clean"), &project.files("out-windows"));
}

#[test]
fn anchors_markers_strays_and_odd_paths_change_nothing() {
    let project = Project::with(&[
        ("clean/t.glsl", &template()),
        ("clean/h.glslh", HEADER),
        ("clean/t.yaml", VARIANTS),
    ]);
    project.spvkiln("build clean -o out-clean").succeeds();
    let variants = "%YAML 1.1\n---\nbase: &base\n  parameter_names_with_default_values: {NEGATE: no}\nt:\n  <<: *base\n  shader_variants:\n    - &a {NAME: a}\n    - {<<: *a, NAME: b, NEGATE: yes}\n...\n---\n";
    let strays = [
        "t.glsl~",
        "t.glsl.bak",
        "t.yaml.orig",
        ".t.glsl.swp",
        "#t.glsl#",
        "._t.glsl",
        "old.spv",
        "t.test.yaml",
        ".git/x.glsl",
        "broken.yaml",
    ];
    strays
        .iter()
        .for_each(|name| project.write(&format!("mes shaders é/{name}"), "{{ [ not a source"));
    for (name, text) in [
        ("t.glsl", template().as_str()),
        ("h.glslh", HEADER),
        ("variants.yml", variants),
        ("ci.yaml", "jobs:\n  t: {steps: []}\nt: 3\n"),
    ] {
        project.write(&format!("mes shaders é/{name}"), text);
    }
    for _ in 0..2 {
        crate::project::run(project.command(crate::project::SPVKILN).args([
            "build",
            "mes shaders é",
            "-o",
            "mes shaders é/out",
        ]))
        .succeeds();
        assert_same_files(
            &project.files("out-clean"),
            &project.files("mes shaders é/out"),
        );
    }
}
