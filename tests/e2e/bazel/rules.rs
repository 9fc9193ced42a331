//! The rules' attributes, errors and toolchains, with the targets in tests/bazel.

use super::harness::{Bazel, Version};
use crate::pages::Page;
use crate::project::{
    Project, assert_same_files, checkout, dist, files_in, run, shader, shader_with, tool,
};

const LOAD: &str = r#"load("//rules:defs.bzl", "spirv_cc_registry", "spirv_executorch_registry", "spirv_library", "spirv_variants")"#;

/// What the `spirv_variants` targets in tests/bazel/features say.
const FILL_VARIANTS: &str = "
fill:
  parameter_names_with_default_values: {WIDTH: 1, DTYPE: float, AMOUNT: 0.00001}
  generate_variant_forall:
    WIDTH: [{RANGE: [1, 2]}]
    DTYPE: [{VALUE: float, SUFFIX: f32}, {VALUE: int, SUFFIX: i32}]
  shader_variants: [{NAME: fill}, {NAME: fill_more, AMOUNT: 8}]
  skip_if: DTYPE == 'int' and WIDTH == 2
gain:
  parameter_names_with_default_values: {GAIN: 2}
  generate_variant_forall: {GAIN: [{VALUE: 2}, {VALUE: 3}]}
  shader_variants: [{NAME: gain}]
";

fn attributes_and_settings_mean_what_the_flags_mean(bazel: &Bazel) {
    let project = Project::new();
    project.copy("tests/bazel/features", ".");
    project.write("variants.yaml", FILL_VARIANTS);
    project.write("right/generated.glslh", "#define OFFSET 4\n");
    let fill = "fill.glsl included.glsl variants.yaml --header gain.glslh -I right --prelude prelude.py --target-env vulkan1.2";
    let same = |options: &str, target: &str, flags: &str| {
        bazel
            .run(&format!("build //tests/bazel/features:{target} {options}"))
            .succeeds();
        project.spvkiln(&format!("build {flags} -o out")).succeeds();
        assert_same_files(
            &files_in(&bazel.path("bazel-bin/tests/bazel/features").join(target)),
            &project.files("out"),
        );
    };
    same("", "fill", &format!("{fill} --env GROUP=4"));
    same(
        "",
        "plain_unoptimized",
        "plain.comp -O none -g --auto-use-mediump --replace-u16vecn",
    );
    same(
        "",
        "fitted",
        "plain.comp doubles.comp --profile devices.json#VP_EXAMPLE_phone --leave-out-misfits",
    );
    assert_eq!(
        project.json("out/manifest.json")["left_out"][0]["name"],
        "doubles"
    );
    let half_mapped = "build //tests/bazel/features:plain -c opt --experimental_output_paths=strip";
    bazel
        .run(half_mapped)
        .fails_with(&["Bazel 7 needs --experimental_worker_multiplex_sandboxing"]);
    let mapped = "-c opt --experimental_output_paths=strip --experimental_worker_multiplex_sandboxing \
                  --//rules:optimization=size --//rules:debug";
    same(mapped, "fill", &format!("{fill} --env GROUP=64 -O size -g"));
}

fn source_registries_hold_every_library(bazel: &Bazel) {
    let folder = "bazel-bin/tests/bazel/registries";
    let names =
        "fill_1_f32 fill_1_i32 fill_2_f32 fill_more_1_f32 fill_more_1_i32 fill_more_2_f32 plain ";
    assert_eq!(
        bazel.read(&format!("{folder}/names/names.txt")),
        names.replace(' ', "\n")
    );

    let main = r#"fn main() { print!("{} {:x}", shaders::ALL.len(), shaders::find("plain").unwrap().code()[0]); }"#;
    let registry = bazel.path(&format!("{folder}/rust/shaders.rs"));
    let project = Project::with(&[(
        "main.rs",
        &format!("#[path = {registry:?}] mod shaders;\n{main}"),
    )]);
    run(project.command("rustc").args(["--edition=2021", "main.rs"])).succeeds();
    run(&mut project.command(project.path("main")))
        .succeeds()
        .says("7 7230203");
}

fn an_external_compiler_is_a_declared_input(bazel: &Bazel) {
    let script = |comment: &str| {
        format!(
            "#!/bin/sh\n# {comment}\nexec {} \"$@\"\n",
            tool("vulkan/bin/glslc").display()
        )
    };
    bazel.write("outside/glslc.sh", script("one"));
    run(bazel
        .project
        .command("chmod")
        .arg("+x")
        .arg(bazel.path("outside/glslc.sh")))
    .succeeds();
    bazel.write("outside/a.comp", shader("t_out[0] = 1;"));
    let targets = r#"
sh_binary(name = "glslc", srcs = ["glslc.sh"], visibility = ["//visibility:public"])
spirv_library(name = "outside", srcs = ["a.comp"], env = {"COMPILER": "glslc"}, compilers = {":glslc": "glslc"})"#;
    bazel.write("outside/BUILD", format!("{LOAD}{targets}"));
    let digest = |options: &str| {
        let spawns = bazel.spawns(&format!("build //outside {options}"));
        let compile = spawns
            .iter()
            .find(|spawn| spawn.mnemonic == "SpirvCompile")
            .unwrap();
        assert!(
            compile.runner == "linux-sandbox"
                && compile.inputs.iter().any(|path| path.ends_with("/glslc"))
        );
        let manifest: serde_json::Value =
            serde_json::from_str(&bazel.read("bazel-bin/outside/outside/manifest.json")).unwrap();
        manifest["toolchain"]["glslc"].as_str().unwrap().to_owned()
    };
    let first = digest("");
    bazel.write("outside/glslc.sh", script("two"));
    let second = digest("");
    assert_ne!(first, second);
    assert_eq!(digest("--experimental_output_paths=strip"), second);
}

fn a_registered_compiler_serves_every_library_that_can_use_it(bazel: &Bazel) {
    let toolchains = r#"load("//rules:toolchain.bzl", "spvkiln_external_toolchain")
        [spvkiln_external_toolchain(name = kind, program = "//outside:glslc", data = [kind + ".so"]) for kind in ["glslc", "slangc"]]
        [toolchain(name = kind + "_toolchain", toolchain = kind, toolchain_type = "//rules:%s_toolchain_type" % kind) for kind in ["glslc", "slangc"]]
        spirv_library(name = "asks", srcs = ["a.comp"], env = {"COMPILER": "glslc"})
        spirv_library(name = "plain", srcs = ["a.comp"])"#;
    bazel.package(
        "tools",
        toolchains,
        &[
            ("a.comp", &shader("t_out[0] = 2;")),
            ("glslc.so", ""),
            ("slangc.so", ""),
        ],
    );
    bazel
        .run("build //tools:asks")
        .fails_with(&["needs glslc", "register a toolchain"]);

    let spawns = bazel.spawns("build //tools:plain --extra_toolchains=//tools:slangc_toolchain");
    assert!(spawns.iter().any(|spawn| spawn.runner == "worker"));
    assert!(
        !spawns
            .iter()
            .flat_map(|spawn| &spawn.inputs)
            .any(|path| path.ends_with("slangc.so"))
    );

    let quiet = bazel
        .run("build //tools:plain --extra_toolchains=//tools:all")
        .succeeds();
    assert!(!quiet.stderr.contains("warning"), "{}", quiet.stderr);
    let spawns = bazel.spawns("build //tools:asks --extra_toolchains=//tools:all");
    let compile = spawns
        .iter()
        .find(|spawn| spawn.mnemonic == "SpirvCompile")
        .unwrap();
    assert!(
        compile.inputs.contains(&"tools/glslc.so".into()),
        "{compile:?}"
    );
    assert!(
        bazel
            .read("bazel-bin/tools/asks/manifest.json")
            .contains(r#""compiler": "glslc""#)
    );
}

fn each_mistake_gets_a_message_that_says_what_to_fix(bazel: &Bazel) {
    let library = |attributes: &str| format!("spirv_library(name = 'x', {attributes})");
    let with_source = |attributes: &str| library(&format!("srcs = ['a.comp'], {attributes}"));
    let plain = "deps = ['//tests/bazel/features:plain']";
    let mistakes = [
        (with_source("required = ['b']"), "the required variant `b` is not built"),
        (library("srcs = ['doubles.comp'], profile_name = 'vulkan1.1'"), "`leave_out_misfits = True` builds"),
        ("spirv_variants(name = 'x', template = 'a', forall = {'N': 3})".into(), "must be a list of values"),
        (
            "spirv_variants(name = 'x', template = 'a', defaults = select({'//conditions:default': {}}))"
                .into(),
            "takes no select()",
        ),
        (library("srcs = ['includer.comp']"), "the spirv_headers in its `deps`"),
        (format!("spirv_cc_registry(name = 'x', storage = 'compressed', {plain})"), "needs zstd"),
        (format!("spirv_executorch_registry(name = 'x', cc_deps = [], {plain})"), "cc_deps is empty"),
    ];
    let mut command = "build --keep_going --spawn_strategy=local".to_owned();
    for (number, (target, _)) in mistakes.iter().enumerate() {
        let write =
            |name: &str, text: String| bazel.write(&format!("mistakes/{number}/{name}"), text);
        write("BUILD", format!("{LOAD}\n{target}\n"));
        write("a.comp", shader(""));
        write(
            "doubles.comp",
            shader("t_out[0] = float(double(t_out[1]) / 3.0lf);"),
        );
        // With no sandbox, the header is there to be read.
        write("includer.comp", shader_with("#include \"a.glslh\"\n", ""));
        write("a.glslh", String::new());
        command += &format!(" //mistakes/{number}:x");
    }
    bazel
        .run(&command)
        .fails_with(&mistakes.map(|(_, message)| message));
    bazel
        .run("build //tests/bazel/features:plain --//rules:optimization=best")
        .fails_with(&["use one of none"]);
}

#[test]
fn the_targets_of_this_repository_pass_and_agree_with_the_command_line() {
    let bazel = Bazel::root(Version::Seven);
    bazel
        .run("test //...")
        .succeeds()
        .says("//examples/kernels:kernels_test")
        .says("//tests/bazel/refusals:")
        .says("//tests/bazel/registries:");
    source_registries_hold_every_library(&bazel);
    attributes_and_settings_mean_what_the_flags_mean(&bazel);
    an_external_compiler_is_a_declared_input(&bazel);
    a_registered_compiler_serves_every_library_that_can_use_it(&bazel);
    each_mistake_gets_a_message_that_says_what_to_fix(&bazel);
}

#[test]
fn a_toolchain_comes_from_a_checksummed_archive_and_a_lavapipe_folder() {
    let mut bazel = Bazel::example(Version::Nine);
    bazel.forget_driver();
    let (project, host) = (
        &bazel.project,
        format!("{}-unknown-linux-gnu", std::env::consts::ARCH),
    );
    project.write("archives/empty", "");
    let mut tar = project.command("tar");
    run(tar
        .args(["-cf", "archives/spvkiln.tar", "-C"])
        .arg(dist().join("../.."))
        .arg("dist"))
    .succeeds();
    let sum = run(project.command("sha256sum").arg("archives/spvkiln.tar"))
        .succeeds()
        .stdout[..64]
        .to_owned();
    project.add_lavapipe();

    // The other platform's archive does not exist, so the test passes only if it is never fetched.
    let archives = project.path("archives").display().to_string();
    let urls = format!(
        "urls = {{'{host}': 'file://{archives}/spvkiln.tar', 'aarch64-apple-darwin': 'file://{archives}/none.tar'}}"
    );
    let with = |sum: &str| {
        format!(
            "{urls}, sha256 = {{'{host}': '{sum}', 'aarch64-apple-darwin': '{sum}'}}, lavapipe_path = '../../../lavapipe'"
        )
    };
    let test = format!("test //shaders:kernels_test --repository_cache= --distdir={archives}");
    bazel.toolchain(&with(&sum));
    let spawns = bazel.spawns(&format!("{test} --test_arg=--validate"));
    let declared = |name: &str| {
        spawns
            .iter()
            .any(|spawn| spawn.inputs.iter().any(|path| path.ends_with(name)))
    };
    assert!(
        [
            "lib/libvulkan.so.1",
            "lib/libvulkan_lvp.so",
            "lib/libstdc++.so.6",
            "lvp_icd.json"
        ]
        .into_iter()
        .all(declared)
    );

    // With another checksum Bazel refuses the archive that it has, and would fetch a new one.
    bazel.toolchain(&with(&"0".repeat(64)));
    bazel.run(&test).fails_with(&["download is disabled"]);
    bazel.toolchain(&urls);
    bazel
        .run(&test)
        .exits(1)
        .says("needs an entry in both urls and sha256");
    bazel.toolchain("path = 'shaders'");
    bazel.run(&test).fails_with(&["has no spvkiln"]);
}

#[test]
fn the_manual_quotes_only_targets_that_are_tested() {
    let read = |path: &str| std::fs::read_to_string(checkout(path)).unwrap();
    let manual = Page::read("docs/guides/bazel.md");
    let tested = [
        "examples/bazel/common",
        "examples/bazel/devices",
        "examples/bazel/effects",
        "examples/bazel/shaders",
        "tests/bazel/features",
        "tests/bazel/registries",
    ];
    let tested = tested
        .map(|package| read(&format!("{package}/BUILD.bazel")))
        .concat();
    let snippets = manual.all("starlark").into_iter();
    let targets: Vec<&str> = snippets
        .flat_map(|code| code.split("\n\n"))
        .filter(|code| code.starts_with("spirv_"))
        .collect();
    assert!(targets.len() >= 5);
    targets
        .iter()
        .for_each(|target| assert!(tested.contains(target), "no BUILD file has:\n{target}"));
}
