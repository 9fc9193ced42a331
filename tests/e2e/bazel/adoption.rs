//! A published release, from a registry in a local folder, under Bazel 8.

use super::harness::{Bazel, Version};
use crate::project::{checkout, dist, run, shader};

#[test]
fn one_dependency_builds_checks_and_tests_and_can_be_vendored() {
    let bazel = Bazel::empty(Version::Eight);
    let project = &bazel.project;
    let published = project.path("published").display().to_string();
    let script = |name: &str, arguments: &[&str]| {
        run(project.command(checkout(name)).args(arguments)).succeeds()
    };
    script(
        "scripts/archive.py",
        &[&dist().display().to_string(), &published],
    );
    script("scripts/lavapipe_archive.py", &[&published, "--quick"]);
    script(
        "scripts/bazel_module.py",
        &[&published, &format!("file://{published}")],
    );

    bazel.always(&format!("--registry=file://{published}/registry"));
    bazel.always("--repository_cache=");
    bazel.always("--norepository_disable_download");
    let version = env!("CARGO_PKG_VERSION");
    bazel.write(
        "MODULE.bazel",
        format!("bazel_dep(name = 'rules_spvkiln', version = '{version}')\n"),
    );
    bazel.package(
        "k",
        "spirv_library(name = 'k', srcs = ['a.comp'])
         spirv_test_suite(name = 't', library = ':k', cases = ['a.test.yaml'])",
        &[
            ("a.comp", &shader("t_out[gl_GlobalInvocationID.x] = 1.0;")),
            (
                "a.test.yaml",
                "- {name: one, variants: a, expect: {t_out: [1, 1, 1, 1]}}\n",
            ),
        ],
    );
    bazel.run("vendor --vendor_dir=vendor //k:t").succeeds();

    // Only the vendored files are left, and the registry: Bazel vendors none that is in a local folder.
    project.shell("rm published/*.tar.*").succeeds();
    bazel.run("clean --expunge").succeeds();
    let spawns = bazel.spawns("test //k:t --vendor_dir=vendor --repository_disable_download");
    let has_driver = |inputs: &[String]| {
        inputs
            .iter()
            .any(|path| path.ends_with("-linux-gnu/lib/libvulkan_lvp.so"))
    };
    assert!(
        spawns
            .iter()
            .any(|spawn| spawn.mnemonic == "SpirvTest" && has_driver(&spawn.inputs))
    );
    assert!(
        bazel
            .read("bazel-testlogs/k/t_run/test.log")
            .contains("1 checked by a case")
    );
    assert!(
        bazel
            .read("bazel-testlogs/k/t_check/test.log")
            .contains("1 passed")
    );
}
