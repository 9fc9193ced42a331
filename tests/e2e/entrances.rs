//! Every way into spvkiln gives the same bytes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::bazel::harness::{Bazel, Version};
use crate::nix::consumer::Consumer;
use crate::project::{Project, SPVKILN, assert_same_files, checkout, files_in, run, tool};

/// A built folder without its registries, which differ by entrance.
fn modules_and_manifest(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = files_in(folder);
    files.retain(|name, _| name == "manifest.json" || name.starts_with("spv/"));
    files
}

fn through_cmake(project: &Project) -> PathBuf {
    let mut configure = project.command("cmake");
    configure
        .args(["-G", "Ninja", "-B", "cmake-build", "-S"])
        .arg(checkout("examples/cmake"));
    configure.arg(format!("-Dspvkiln_DIR={}", checkout("cmake").display()));
    configure
        .arg(format!("-DSPVKILN_EXECUTABLE={SPVKILN}"))
        .env("VULKAN_SDK", tool("vulkan"));
    run(&mut configure).succeeds();
    run(project
        .command("cmake")
        .args(["--build", "cmake-build", "--target", "shaders"]))
    .succeeds();
    project.path("cmake-build/shaders.spvkiln")
}

fn through_cargo(project: &Project) -> PathBuf {
    project.cargo_example("cargo")(&["check"]).succeeds();
    let scripts = std::fs::read_dir(project.path("cargo/target/debug/build")).unwrap();
    scripts
        .map(|entry| entry.unwrap().path().join("out/shaders"))
        .find(|out| out.exists())
        .unwrap()
}

#[test]
fn the_command_line_bazel_nix_cmake_and_cargo_give_the_same_modules_and_manifest() {
    let project = Project::new();
    project.copy("examples/kernels", "kernels");
    project.spvkiln("build kernels -o out").succeeds();
    let expected = project.files("out");
    assert!(expected.len() > 100);

    let bazel = Bazel::example(Version::Nine);
    let nix = Consumer::new();
    nix.define(
        r#"kernels = buildShaders { name = "kernels"; src = "${inputs.spvkiln}/examples/kernels"; };"#,
    );

    for (entrance, folder) in [
        ("Bazel", bazel.build_folder(&project.path("kernels"))),
        ("Nix", nix.build(".#kernels")),
        ("CMake", through_cmake(&project)),
        ("Cargo", through_cargo(&project)),
    ] {
        println!("comparing {entrance}");
        assert_same_files(&modules_and_manifest(&folder), &expected);
    }
}
