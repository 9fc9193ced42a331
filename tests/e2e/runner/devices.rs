//! Finding lavapipe, and refusing to run on the wrong device.

use super::{DOUBLE, built, spvkiln, test};
use crate::project::{Project, SPVKILN, lavapipe_driver, run, shader};

#[test]
fn devices_lists_the_lavapipe_that_setup_installed() {
    let project = Project::new();
    run(&mut spvkiln(&project, "devices --json devices.json"))
        .succeeds()
        .says("(lavapipe; llvmpipe Mesa 26.2");
    assert_eq!(
        project.json("devices.json")["devices"][0]["subgroup_size"],
        8
    );
}

#[test]
fn vk_driver_files_is_the_only_place_looked_in() {
    let project = built(&[("double.glsl", DOUBLE)]);
    let with = |drivers: &std::path::Path, arguments| {
        run(spvkiln(&project, arguments).env("VK_DRIVER_FILES", drivers))
    };
    let (lavapipe, nothing) = (lavapipe_driver(), project.path("nothing.json"));
    with(&lavapipe, "test out").succeeds();
    with(&nothing, "test out").fails_with(&[
        "there is no lavapipe device",
        "found no driver",
        "scripts/setup",
    ]);
    with(&nothing, "devices").fails_with(&["there is no Vulkan device"]);
    with(&lavapipe, "test out --device hardware")
        .fails_with(&["there is no hardware device", "found llvmpipe"]);
    with(&lavapipe, "test out --device Imaginary")
        .fails_with(&["no device whose name holds `Imaginary`"]);
    with(&lavapipe, "test out --against-device").fails_with(&["are both llvmpipe"]);
}

#[test]
fn the_subgroup_size_is_pinned_and_can_be_chosen() {
    let source = shader("t_out[0] = gl_SubgroupSize;").replacen(
        '\n',
        "\n#extension GL_KHR_shader_subgroup_basic : require\n",
        1,
    );
    let project = built(&[("width.glsl", &source)]);
    for (flag, size) in [
        ("", 8),
        ("--subgroup-size 4", 4),
        ("--subgroup-size 16", 16),
    ] {
        project.write(
            "c.test.yaml",
            format!("- {{name: size, variants: width, expect: {{t_out: [{size}]}}}}"),
        );
        run(
            spvkiln(&project, &format!("test out --cases c.test.yaml {flag}"))
                .env("LP_NATIVE_VECTOR_WIDTH", "128"),
        )
        .succeeds();
    }
    test(&project, "--subgroup-size 32").exits(2);
}

#[test]
fn a_lavapipe_folder_works_after_a_move_and_through_its_own_linker() {
    let project = built(&[("double.glsl", DOUBLE)]);
    std::fs::rename(project.add_lavapipe(), project.path("moved")).unwrap();
    let mut command = project.command(project.path("moved/glibc/ld.so"));
    command.env_clear().args([
        "--library-path",
        "moved/glibc:moved/lib",
        &format!("{SPVKILN}-test"),
    ]);
    run(command.args(["--lavapipe", "moved", "out", "--validate"]))
        .succeeds()
        .says("1 wrote output");
    run(spvkiln(&project, "test out").env("SPVKILN_LAVAPIPE", "src"))
        .fails_with(&["src is not a lavapipe folder"]);
}
