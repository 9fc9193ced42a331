//! What needs nixpkgs, against the stand-in in tests/nixpkgs.

use std::collections::BTreeSet;

use super::consumer::{Consumer, system};
use super::snippet;
use crate::project::{assert_same_files, checkout, files_in, run};

/// A consumer, and the flags that make `input` the stand-in.
fn with_stand_in(input: &str) -> (Consumer, String) {
    let mut consumer = Consumer::new();
    consumer.add_nixpkgs();
    let flags = format!(
        "--override-input {input} path:{}",
        consumer.project.path("nixpkgs").display()
    );
    (consumer, flags)
}

#[test]
fn the_flake_evaluates_for_every_system_and_its_checks_pass() {
    let (consumer, flags) = with_stand_in("nixpkgs");
    consumer
        .nix(&format!("flake check spvkiln {flags}"))
        .succeeds()
        .says("kernels-test")
        .says("kernels-verified");

    let package = consumer.build(&format!("spvkiln {flags}"));
    for file in [
        "share/man/man1/spvkiln.1",
        "share/completions/spvkiln.zsh",
        "share/cmake/spvkiln",
    ] {
        assert!(package.join(file).exists(), "{file} is missing");
    }
    let runner = package.join("bin/spvkiln-test");
    run(consumer
        .command("patchelf")
        .arg("--print-rpath")
        .arg(runner))
    .succeeds()
    .says("vulkan-loader/lib");
}

#[test]
fn the_template_is_what_init_writes_and_it_builds_and_passes_its_checks() {
    let (consumer, flags) = with_stand_in("spvkiln/nixpkgs");
    let project = &consumer.project;
    std::fs::remove_file(project.path("flake/.gitignore")).unwrap();
    consumer.nix("flake init --template spvkiln").succeeds();
    project.spvkiln("init nix written").succeeds();
    assert_same_files(&project.files("flake"), &project.files("written"));

    project.write(
        "flake/flake.nix",
        project
            .read("flake/flake.nix")
            .replace("x86_64-linux", &system()),
    );
    assert!(
        consumer
            .build(&format!(". {flags}"))
            .join("spv/rectify_int.spv")
            .exists()
    );
    assert!(
        consumer
            .build(&format!(".#registry {flags}"))
            .join("lib/libshaders.a")
            .exists()
    );
    consumer
        .nix(&format!("flake check {flags}"))
        .succeeds()
        .says("shaders-test");
}

#[test]
fn the_tutorial_ends_in_a_flake_that_builds_the_same_modules_and_runs_its_case() {
    let reader = crate::manual::follow("docs/tutorial.md");
    let (consumer, flags) = with_stand_in("spvkiln/nixpkgs");
    let project = &consumer.project;
    project.write(
        "flake/flake.nix",
        reader.read("flake.nix").replace("x86_64-linux", &system()),
    );
    for (name, bytes) in reader.files("shaders") {
        project.write(&format!("flake/shaders/{name}"), bytes);
    }
    let built = consumer.build(&format!(". {flags}"));
    assert_same_files(&files_in(&built.join("spv")), &reader.files("out/spv"));
    consumer.nix(&format!("flake check {flags}")).succeeds();
    project.edit("flake/shaders/reverse.glsl", "} - me]", "} - 0]");
    let failed = consumer.nix(&format!("flake check --print-build-logs {flags}"));
    assert_ne!(failed.says("reverses its input").status, Some(0));
}

#[test]
fn the_released_examples_build_and_pass_unchanged() {
    for commit in ["7a875cf", "959ad52"] {
        let (consumer, flags) = with_stand_in("spvkiln/nixpkgs");
        consumer
            .project
            .copy(&format!("tests/released/{commit}/examples/nix"), "flake");
        assert!(
            consumer
                .build(&format!(".#registry {flags}"))
                .join("lib/libshaders.a")
                .exists()
        );
        consumer
            .nix(&format!("flake check {flags}"))
            .succeeds()
            .says("shaders-test");
    }
}

#[test]
fn a_registry_from_the_overlay_links_with_every_storage() {
    let (consumer, _) = with_stand_in("nixpkgs");
    let project = &consumer.project;
    project.copy("examples/nix/shaders", "flake/shaders");
    for storage in ["array", "embed", "compressed"] {
        let expression = format!(
            r#"let pkgs = import ../nixpkgs {{
                 system = builtins.currentSystem; overlays = [ (import ../spvkiln {{ }}).overlays.default ];
               }}; in with pkgs.spvkilnLib; rec {{ {} {} }}"#,
            snippet("shaders = buildShaders"),
            snippet("buildRegistry").replace("array", storage),
        );
        project.write("flake/default.nix", expression);
        let package = consumer.build("--file default.nix registry");

        let mut query = consumer.command("pkg-config");
        query.env("PKG_CONFIG_PATH", package.join("lib/pkgconfig"));
        let flags = run(query.args(["--cflags", "--libs", "shaders"]))
            .succeeds()
            .stdout;
        let mut compile = project.command("gcc");
        run(compile
            .arg(checkout("src/cli/compiler/starter/list_shaders.c"))
            .args(flags.split_whitespace())
            .args(["-o", "list"]))
        .succeeds();
        run(&mut project.command(project.path("list")))
            .succeeds()
            .says("rectify_int");
        assert!(package.join("include/shaders.hpp").exists());
    }
}

#[test]
fn the_package_is_built_from_the_files_of_the_published_crate_alone() {
    let (consumer, _) = with_stand_in("nixpkgs");
    let project = &consumer.project;
    let source = || {
        let pkgs = "import ../nixpkgs { system = builtins.currentSystem; }";
        let expression = format!("\"${{(import ../spvkiln {{ pkgs = {pkgs}; }}).spvkiln.src}}\"");
        run(consumer
            .command("nix")
            .args(["eval", "--impure", "--raw", "--expr", &expression]))
        .succeeds()
        .stdout
    };
    let before = source();
    let taken: BTreeSet<String> = files_in(before.as_ref()).into_keys().collect();
    let mut published = crate::release::published_files();
    published.retain(|file| project.path("spvkiln").join(file).exists());
    assert_eq!(taken, published);

    project.write("spvkiln/docs/nix.md", "edited");
    assert_eq!(source(), before);
}

#[test]
fn the_overlay_of_a_cross_build_runs_the_programs_of_the_machine_that_builds() {
    let (consumer, _) = with_stand_in("nixpkgs");
    let expression = r#"let
        pkgs = import ../nixpkgs { system = builtins.currentSystem; };
        cross = pkgs // { callPackage = _: _: throw "the other platform's programs"; };
        final = cross // import ../spvkiln/nix/overlay.nix final cross;
      in (final.spvkilnLib.buildShaders { name = "s"; src = ../spvkiln/examples/nix/shaders; }).builder"#;
    run(consumer
        .command("nix")
        .args(["eval", "--impure", "--expr", expression]))
    .succeeds()
    .says("/bin/spvkiln");
}
