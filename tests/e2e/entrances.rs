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

fn through_cmake(project: &Project, source: &Path) -> PathBuf {
    let mut configure = project.command("cmake");
    configure
        .args(["-G", "Ninja", "-B", "cmake-build", "-S"])
        .arg(source);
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
    project.cargo_example("cargo", "cargo")(&["check"]).succeeds();
    built_by_cargo(project)
}

fn built_by_cargo(project: &Project) -> PathBuf {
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
        (
            "CMake",
            through_cmake(&project, &checkout("examples/cmake")),
        ),
        ("Cargo", through_cargo(&project)),
    ] {
        println!("comparing {entrance}");
        assert_same_files(&modules_and_manifest(&folder), &expected);
    }
}

/// Builds only with names by path, a macro and a forced header.
const TREE: [(&str, &str); 5] = [
    (
        "tree/sky/base.vert",
        "#version 450\nvoid main() { gl_Position = lifted(HEIGHT); }\n",
    ),
    (
        "tree/sea/base.vert",
        "#version 450\nvoid main() { gl_Position = -lifted(HEIGHT); }\n",
    ),
    (
        "tree/sea/base.frag",
        "#version 450\nlayout(location = 0) out vec4 color;\nvoid main() { color = lifted(${TWICE}); }\n",
    ),
    (
        "tree/sea/sea.yaml",
        "base.vert: {program: sea}\nsea_base_frag: {program: sea, generate_variant_forall: {N: [3]}, computed: {TWICE: 2 * N}}\n",
    ),
    (
        "preamble.glslh",
        "vec4 lifted(float y) { return vec4(0, y, 0, 1); }\n",
    ),
];

#[test]
fn names_by_path_macros_forced_headers_and_debug_levels_mean_the_same_by_every_entrance() {
    let flags = "--names path -D HEIGHT=2.5 --force-include preamble.glslh --debug-info names";
    let project = Project::with(&TREE);
    project
        .spvkiln(&format!("build tree -o out {flags}"))
        .succeeds();
    assert_eq!(
        project.variant_names(),
        ["sea_base_frag_3", "sea_base_vert", "sky_base_vert"]
    );

    let bazel = Bazel::example(Version::Nine);
    bazel.package(
        "game",
        r#"spirv_library(name = "out", srcs = glob(["**/*.vert", "**/*.frag"]), variants = glob(["**/*.yaml"]), names = "path",
            strip_prefix = "tree", defines = ["HEIGHT=2.5"], force_includes = ["preamble.glslh"], debug_info = "names")"#,
        &TREE,
    );
    bazel.run("build //game:out").succeeds();

    let nix = Consumer::new();
    TREE.iter()
        .for_each(|(path, text)| nix.project.write(&format!("flake/{path}"), text));
    nix.define(
        r#"game = buildShaders { name = "game"; src = ./tree; names = "path"; defines.HEIGHT = "2.5";
            forceIncludes = [ ./preamble.glslh ]; debugInfo = "names"; };"#,
    );
    let from_nix = nix.nix("build --no-link .#game").succeeds();
    assert!(
        from_nix.stderr.contains("0 compiled"),
        "the parts must serve the link:\n{}",
        from_nix.stderr
    );

    project.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.21)\nproject(game LANGUAGES C)\nfind_package(spvkiln REQUIRED)\n\
         spvkiln_add_library(shaders SOURCES tree NAMES path DEFINES HEIGHT=2.5 FORCE_INCLUDES preamble.glslh DEBUG_INFO names)\n",
    );

    let cargo = project.cargo_example("cargo", "cargo");
    let arguments = format!("../tree {}", flags.replace("preamble", "../preamble"));
    project.edit(
        "cargo/build.rs",
        r#"["../kernels", "--storage", "embed"]"#,
        &format!("{arguments:?}.split(' ')"),
    );
    project.write("cargo/src/main.rs", "fn main() {}");
    cargo(&["check"]).succeeds();

    for (entrance, folder) in [
        ("Bazel", bazel.path("bazel-bin/game/out")),
        ("Nix", nix.build(".#game")),
        ("CMake", through_cmake(&project, &project.path(""))),
        ("Cargo", built_by_cargo(&project)),
    ] {
        println!("comparing {entrance}");
        assert_same_files(&modules_and_manifest(&folder), &project.files("out"));
    }
}

#[test]
fn a_language_and_a_compilers_arguments_mean_the_same_in_bazel_and_nix() {
    let wrapper = format!(
        "#!/bin/sh\nexec {:?} \"$@\"\n",
        tool("slang/slangtorch/bin/slangc")
    );
    let source = "float4 main(float3 p : POSITION) : SV_Position { return float4(p, W); }\n";
    let add_to = |project: &Project, folder: &str| {
        project.write(&format!("{folder}/a.vert"), source);
        project.script(&format!("{folder}/slangc"), &wrapper);
    };
    let project = Project::new();
    add_to(&project, ".");
    project
        .spvkiln("build a.vert -o out -x hlsl --env COMPILER=slangc --compiler slangc=slangc --compiler-arg slangc=-DW=1")
        .succeeds();

    let bazel = Bazel::example(Version::Nine);
    add_to(&bazel.project, "spvkiln/examples/bazel/game");
    bazel.package(
        "game",
        r#"spirv_library(name = "out", srcs = ["a.vert"], language = "hlsl", env = {"COMPILER": "slangc"}, compilers = {"slangc": "slangc"}, compiler_args = {"slangc": ["-DW=1"]})"#,
        &[],
    );
    bazel.run("build //game:out").succeeds();
    assert_same_files(
        &modules_and_manifest(&bazel.path("bazel-bin/game/out")),
        &project.files("out"),
    );

    let mut nix = Consumer::new();
    nix.open_sandbox();
    nix.set(&format!(
        "extra-sandbox-paths = {}",
        tool("slang").display()
    ));
    add_to(&nix.project, "flake");
    nix.define(
        r#"game = buildShaders { name = "game"; src = ./a.vert; language = "hlsl"; env.COMPILER = "slangc"; compilers.slangc = ./slangc; compilerArgs.slangc = [ "-DW=1" ]; };"#,
    );
    assert_same_files(
        &modules_and_manifest(&nix.build(".#game")),
        &project.files("out"),
    );
}
