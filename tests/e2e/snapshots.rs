//! Generated code and what the terminal shows, against recorded text. `INSTA_UPDATE=always` records anew.

use insta::{assert_snapshot, with_settings};

use crate::project::{Project, shader, shader_with};

/// A build that no change to the compiler can alter.
fn with_released_build() -> Project {
    let project = Project::new();
    project.copy("tests/released/7a875cf/build", "build");
    project
}

#[test]
fn each_registry_is_as_recorded() {
    let project = with_released_build();
    project
        .spvkiln("registry build -o own --registry cpp --registry rust --storage embed")
        .succeeds();
    for file in ["shaders.h", "shaders.c", "shaders.hpp", "shaders.rs"] {
        assert_snapshot!(file, project.read(&format!("own/{file}")));
    }
    for framework in ["pytorch", "executorch"] {
        project
            .spvkiln(&format!(
                "registry build -o {framework} --registry {framework}"
            ))
            .succeeds();
        with_settings!({filters => [(r"(?m)(^[ 0-9a-fx,u]{20,}\n)+([ 0-9a-fx,u]+\n)?", "[words]\n")]}, {
            assert_snapshot!(framework, project.read(&format!("{framework}/spv.cpp")));
        });
    }
}

#[test]
fn inspect_describes_a_build_and_a_variant_as_recorded() {
    let project = with_released_build();
    assert_snapshot!(
        "build",
        project
            .spvkiln("inspect build --profile vulkan1.1")
            .succeeds()
            .stdout
    );
    assert_snapshot!(
        "variant",
        project
            .spvkiln("inspect build --variant gain_float")
            .succeeds()
            .stdout
    );
}

#[test]
fn errors_and_warnings_are_as_recorded() {
    let axis = "k:\n  generate_variant_forall:\n    WIDHT: [{VALUE: 1}, {VALUE: 2}]\n";
    let double = shader_with(
        "layout(binding = 1) buffer D { double d; };\n",
        "d *= 2.0lf;",
    );
    type Files<'a> = &'a [(&'a str, &'a str)];
    let cases: [(&str, Files, &str); 7] = [
        (
            "compiler",
            &[("k.glsl", &shader("float scale = 1.0; t_out[0] = sacle;"))],
            "",
        ),
        (
            "template",
            &[("k.glsl", &shader("${int(WIDTH)};")), ("k.yaml", axis)],
            "",
        ),
        (
            "include",
            &[
                ("k.glsl", &shader_with("#include \"tensr.glslh\"\n", "")),
                ("tensor.glslh", ""),
            ],
            "",
        ),
        (
            "yaml",
            &[
                ("k.glsl", &shader("")),
                ("k.yaml", "k:\n  skip_if: A\n  skip_if: B\n"),
            ],
            "",
        ),
        ("misfit", &[("k.glsl", &double)], "--profile vulkan1.1"),
        (
            "unread_axis",
            &[("k.glsl", &shader("")), ("k.yaml", axis)],
            "--deny-warnings",
        ),
        (
            "damaged_module",
            &[(
                "k.spv",
                "\x03\x02\x23\x07\0\0\x01\0\0\0\0\0\x02\0\0\0\0\0\0\0\x15\0\x04\0",
            )],
            "k.spv",
        ),
    ];
    for (name, files, flags) in cases {
        assert_snapshot!(
            name,
            Project::with(files)
                .spvkiln(&format!("build . -o out {flags}"))
                .exits(1)
                .stderr
        );
    }
}
