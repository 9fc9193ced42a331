//! Runs the test of each of our patches to the C++, from `tests/patches`.

use std::collections::BTreeSet;
use std::fs;

use crate::project::{Project, checkout, tool};

fn names_in(folder: &str, keeps: fn(&std::path::Path) -> bool) -> BTreeSet<String> {
    let paths = fs::read_dir(checkout(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let stem = |path: std::path::PathBuf| path.file_stem().unwrap().to_str().unwrap().to_owned();
    paths.filter(|path| keeps(path)).map(stem).collect()
}

fn patches() -> BTreeSet<String> {
    names_in("shaderc/patches", |_| true)
}

#[test]
fn every_patch_has_its_reason_its_report_and_its_test() {
    assert_eq!(patches(), names_in("tests/patches", |path| path.is_dir()));
    for name in patches() {
        let text = fs::read_to_string(checkout(&format!("shaderc/patches/{name}.patch"))).unwrap();
        let (head, _) = text.split_once("\n--- a/").unwrap();
        let (reason, _) = head.split_once("\nUpstream: ").unwrap_or_default();
        assert!(
            reason.len() > 40,
            "{name} lacks a reason, or the line `Upstream:` after it"
        );
    }
}

fn run_those_of(component: &str) {
    let mut failures = Vec::new();
    let names = Vec::from_iter(
        patches()
            .into_iter()
            .filter(|name| name.starts_with(component)),
    );
    assert!(!names.is_empty());
    for name in names {
        let project = Project::new();
        project.copy(&format!("tests/patches/{name}"), "test");
        let script = match project.path("test/test.sh").exists() {
            true => "test.sh",
            false => "-c '. common.sh; cases_pass'",
        };
        let (common, tools) = (checkout("tests/patches"), tool("vulkan/bin"));
        let run = project.shell(&format!(
            "cd test; PATH=$PATH:{common:?}:{tools:?} bash {script}"
        ));
        if run.status != Some(0) {
            failures.push(format!("{name}:\n{}{}", run.stdout, run.stderr));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn the_patches_to_glslang_hold() {
    run_those_of("glslang-");
}

#[test]
fn the_patches_to_shaderc_hold() {
    run_those_of("shaderc-");
}

#[test]
fn the_patches_to_spirv_tools_hold() {
    run_those_of("spirv-tools-");
}

#[test]
fn the_manifest_tells_the_patched_tools_from_the_stock_ones() {
    let project = Project::with(&[("k.comp", "#version 450\nvoid main() {}\n")]);
    project.spvkiln("build k.comp -o out").succeeds();
    let folder = checkout("shaderc/patches");
    let digest = project.shell(&format!(
        "for patch in $(LC_ALL=C ls {folder:?}); do sed -n '/^--- a\\//,$p' {folder:?}/$patch; done | sha256sum"
    ));
    let toolchain = &project.json("out/manifest.json")["toolchain"];
    assert_eq!(toolchain["patches"], digest.succeeds().stdout[..12]);
    assert_eq!(toolchain["glslang"], "16.6.0");
}
