//! The consumer example under Bazel 7 (WORKSPACE) and Bazel 9 (Bzlmod), behind a remote cache and a remote executor.

use std::fs;

use super::harness::{Bazel, Spawn, Version};
use super::servers::{RemoteCache, RemoteExecutor};
use crate::project::{Project, assert_same_files, checkout, files_in, run};

const KERNELS: &str = "//shaders:kernels";
/// One for each of its two templates.
const KERNEL_COMPILES: usize = 2;

fn everything(version: Version) -> &'static str {
    if version == Version::Seven {
        "//..."
    } else {
        "//common:all //devices:all //effects:all //shaders:all"
    }
}

/// For a run of the whole example.
#[track_caller]
fn assert_all_ran_on(spawns: &[Spawn], runner: &str) {
    for mnemonic in [
        "SpirvExpand",
        "SpirvCompile",
        "SpirvLink",
        "SpirvRegistry",
        "TestRunner",
    ] {
        assert!(
            !runners(spawns, mnemonic).is_empty(),
            "no {mnemonic} in {spawns:?}"
        );
    }
    let elsewhere = Vec::from_iter(spawns.iter().filter(|spawn| spawn.runner != runner));
    assert!(elsewhere.is_empty(), "{elsewhere:?}");
}

/// How each action of one kind was run.
fn runners<'a>(spawns: &'a [Spawn], mnemonic: &str) -> Vec<&'a str> {
    spawns
        .iter()
        .filter(|spawn| spawn.mnemonic == mnemonic)
        .map(|spawn| spawn.runner.as_str())
        .collect()
}

#[track_caller]
fn assert_output_equals_the_command_lines(bazel: &Bazel) {
    let project = Project::new();
    project.copy("examples/bazel/shaders", "shaders");
    project.copy_bazel_example_headers();
    project.spvkiln("build shaders -I common -o out").succeeds();
    assert_same_files(
        &files_in(&bazel.path("bazel-bin/shaders/kernels")),
        &project.files("out"),
    );
}

fn the_example_passes_on_workers(bazel: &Bazel, cache: &RemoteCache) {
    let spawns = bazel.spawns(&format!(
        "test {} {}",
        everything(bazel.version),
        cache.flag
    ));
    // The kernels are compiled for the checker too, and the effects for each device.
    assert_eq!(
        runners(&spawns, "SpirvCompile"),
        ["worker"; 2 * KERNEL_COMPILES + 4]
    );
    for (device, modules) in [
        ("phone", &["fade_float.spv"][..]),
        ("desktop", &["fade_double.spv", "fade_float.spv"]),
    ] {
        let built = files_in(&bazel.path(&format!("bazel-bin/effects/effects_{device}/spv")));
        assert_eq!(Vec::from_iter(built.keys()), modules);
    }
    assert_output_equals_the_command_lines(bazel);
    for compile in spawns
        .iter()
        .filter(|spawn| spawn.mnemonic == "SpirvCompile")
    {
        let expected = |path: &String| {
            [".unit", ".params", "/spvkiln"]
                .iter()
                .any(|end| path.ends_with(end))
        };
        assert!(compile.inputs.iter().all(expected), "{compile:?}");
    }

    let report = |shard| {
        bazel.read(&format!(
            "bazel-testlogs/shaders/kernels_test/shard_{shard}_of_2/test.xml"
        ))
    };
    let reports = report(1) + &report(2);
    assert_eq!(reports.matches("<testcase ").count(), 6, "{reports}");
    for variant in [
        "add_float",
        "add_int",
        "scale_float",
        "scale_int",
        "subtract_float",
        "subtract_int",
    ] {
        assert!(
            reports.contains(&format!("name=\"{variant}\"")),
            "{reports}"
        );
    }
    if bazel.version == Version::Seven {
        let size = fs::metadata(bazel.path("bazel-bin/shaders/kernels/spv/scale_int.spv"))
            .unwrap()
            .len();
        let program = bazel.path("bazel-bin/app/list_shaders");
        run(&mut bazel.project.command(program))
            .succeeds()
            .says(&format!("scale_int {size}\n"))
            .says("fade_double ");
    }
}

fn another_target_cpu_compiles_nothing(bazel: &Bazel, cache: &RemoteCache) {
    let before = fs::read_link(bazel.path("bazel-bin")).unwrap();
    let phone = "--platforms=//platforms:phone --cpu=aarch64 -c opt";
    let spawns = bazel.spawns(&format!("build {KERNELS} {phone} {}", cache.flag));
    assert_ne!(fs::read_link(bazel.path("bazel-bin")).unwrap(), before);
    assert_eq!(
        runners(&spawns, "SpirvCompile"),
        ["remote cache hit"; KERNEL_COMPILES]
    );
    assert!(
        spawns
            .iter()
            .all(|spawn| spawn.runner == "remote cache hit"),
        "{spawns:?}"
    );
    assert_output_equals_the_command_lines(bazel);
}

fn the_hardware_target_fails_without_a_gpu(bazel: &Bazel) {
    // The harness shows the loader only lavapipe, so this holds on a machine with a GPU too.
    bazel
        .run("test //shaders:kernels_test_hardware")
        .exits(3)
        .says("no hardware");
    let query = bazel
        .run("query attr(tags,requires-gpu,tests(//shaders:all)) --output=build")
        .succeeds();
    query
        .says("kernels_test_hardware")
        .says(r#""external""#)
        .says(r#""no-cache""#)
        .says(r#""Pool": "gpu""#);
}

fn a_wrong_edit_compiles_one_template_and_fails_the_test(bazel: &Bazel) {
    bazel.edit("shaders/scale.glsl", "* factor", "+ factor");
    assert_eq!(
        runners(&bazel.spawns(&format!("build {KERNELS}")), "SpirvCompile"),
        ["worker"]
    );

    let test = "test //shaders:kernels_test --test_sharding_strategy=disabled --nozip_undeclared_test_outputs";
    bazel
        .run(test)
        .exits(3)
        .says("scale_float")
        .says("doubles each element");
    let report = bazel.read("bazel-testlogs/shaders/kernels_test/test.xml");
    assert_eq!(report.matches("<failure").count(), 2, "{report}");
    let kept = files_in(&bazel.path("bazel-testlogs/shaders/kernels_test/test.outputs"));
    assert!(
        kept.keys().any(|name| name.contains("scale_float")) && kept.contains_key("report.html"),
        "{:?}",
        kept.keys()
    );

    // Only one of the two shards has anything to run.
    bazel
        .run("test //shaders:kernels_test --test_filter=add_int")
        .succeeds();
}

fn a_second_checkout_gets_everything_from_the_cache(version: Version, cache: &RemoteCache) {
    let bazel = Bazel::example(version);
    let spawns = bazel.spawns(&format!(
        "test {} --config=ci {}",
        everything(version),
        cache.flag
    ));
    assert_all_ran_on(&spawns, "remote cache hit");
    assert!(
        !bazel
            .path("bazel-bin/shaders/kernels/manifest.json")
            .exists(),
        "it was downloaded"
    );

    // What was left in the cache can still feed an action that runs here.
    bazel.edit("shaders/binary.glsl", "i < count", "count > i");
    let spawns = bazel.spawns(&format!(
        "test //shaders:kernels_test --config=ci {}",
        cache.flag
    ));
    assert_eq!(runners(&spawns, "SpirvCompile"), ["worker"]);
}

fn a_new_machine_compiles_nothing_for_a_header_that_nothing_includes(
    bazel: &Bazel,
    cache: &RemoteCache,
) {
    bazel.edit("common/activations.glslh", "max(x, 0.0)", "max(0.0, x)");
    let spawns = bazel.spawns(&format!("build {KERNELS} {}", cache.flag));
    assert_eq!(runners(&spawns, "SpirvExpand"), ["linux-sandbox"]);
    assert_eq!(
        runners(&spawns, "SpirvCompile"),
        ["remote cache hit"; KERNEL_COMPILES]
    );
}

fn every_action_runs_in_an_empty_sandbox(bazel: &Bazel) {
    bazel.run("clean").succeeds();
    let hermetic = "--spawn_strategy=linux-sandbox --experimental_use_hermetic_linux_sandbox";
    let targets = "//shaders:registry.sources //effects:registry.sources //shaders:kernels_check";
    let spawns = bazel.spawns(&format!("build {KERNELS} {targets} {hermetic}"));
    assert!(spawns.len() >= 3 * KERNEL_COMPILES + 7);
    for spawn in &spawns {
        assert_eq!(spawn.runner, "linux-sandbox", "{}", spawn.mnemonic);
    }
    assert_output_equals_the_command_lines(bazel);

    // The sandbox really is empty: it has no shell for a genrule.
    bazel.write(
        "shell/BUILD",
        "genrule(name = 'shell', outs = ['out'], cmd = 'echo > $@')",
    );
    bazel
        .run(&format!("build //shell {hermetic}"))
        .fails_with(&["bash"]);
}

fn an_edit_to_a_shared_file_compiles_what_it_reaches(bazel: &Bazel) {
    let compiled = || runners(&bazel.spawns(&format!("build {KERNELS}")), "SpirvCompile").len();
    bazel.edit(
        "shaders/kernels.yaml",
        "    - NAME: scale\n",
        "    - NAME: scale\n    - NAME: gain\n",
    );
    assert_eq!(compiled(), 1);
    bazel.edit("common/BUILD.bazel", "64", "32");
    assert_eq!(compiled(), 2);
}

fn the_example_is_built_cached_and_tested(version: Version) {
    let cache = RemoteCache::start();
    {
        let bazel = Bazel::example(version);
        the_example_passes_on_workers(&bazel, &cache);
        another_target_cpu_compiles_nothing(&bazel, &cache);
        the_hardware_target_fails_without_a_gpu(&bazel);
        a_wrong_edit_compiles_one_template_and_fails_the_test(&bazel);
    }
    a_second_checkout_gets_everything_from_the_cache(version, &cache);
    let bazel = Bazel::example(version);
    a_new_machine_compiles_nothing_for_a_header_that_nothing_includes(&bazel, &cache);
    every_action_runs_in_an_empty_sandbox(&bazel);
    an_edit_to_a_shared_file_compiles_what_it_reaches(&bazel);
}

#[test]
fn bazel_7_builds_caches_and_tests_the_example_from_a_workspace_file() {
    the_example_is_built_cached_and_tested(Version::Seven);
}

#[test]
fn bazel_9_builds_caches_and_tests_the_example_as_a_module() {
    the_example_is_built_cached_and_tested(Version::Nine);
}

fn the_example_passes_on_a_remote_executor(version: Version) {
    let server = RemoteExecutor::start();
    let bazel = Bazel::example(version);
    let remote = format!(
        "{} --spawn_strategy=remote --remote_download_all",
        server.flag
    );
    let spawns = bazel.spawns(&format!("test {} {remote}", everything(version)));
    assert_all_ran_on(&spawns, "remote");
    assert_output_equals_the_command_lines(&bazel);

    bazel.edit("shaders/scale.glsl", "* factor", "+ factor");
    bazel
        .run(&format!("test //shaders:kernels_test {remote}"))
        .exits(3)
        .says("doubles each element");
}

#[test]
fn bazel_7_builds_and_tests_the_example_remotely() {
    the_example_passes_on_a_remote_executor(Version::Seven);
}

#[test]
fn bazel_9_builds_and_tests_the_example_remotely() {
    the_example_passes_on_a_remote_executor(Version::Nine);
}

#[test]
fn the_released_example_passes_unchanged() {
    // A new compiler may give other bytes than a lock file has.
    for (version, commit, targets) in [
        (Version::Seven, "7a875cf", "//..."),
        (Version::Nine, "7a875cf", "//shaders:all"),
        (
            Version::Seven,
            "959ad52",
            "-- //... -//shaders:kernels_lock",
        ),
    ] {
        let bazel = Bazel::released_example(version, commit);
        bazel
            .run(&format!("test {targets}"))
            .succeeds()
            .says("//shaders:kernels_test");
    }
}

#[test]
fn the_rules_have_the_version_of_the_programs() {
    for file in ["MODULE.bazel", "examples/bazel/MODULE.bazel"] {
        let text = fs::read_to_string(checkout(file)).unwrap();
        assert!(
            text.contains(&format!("version = \"{}\"", env!("CARGO_PKG_VERSION"))),
            "{file}"
        );
    }
}

#[test]
fn a_new_project_runs_and_passes_its_tests() {
    let bazel = Bazel::new_project(Version::Seven);
    bazel
        .run("run //:list_shaders")
        .succeeds()
        .says("scale_float: ");
    bazel.run("test //...").succeeds().says("//:kernels_test");
}
