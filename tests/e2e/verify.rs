//! `spvkiln verify`, and the example's own lock file.

use crate::project::{Project, SPVKILN, checkout, run, shader, shader_with};

const VARIANTS: &str = "fill:\n  parameter_names_with_default_values: {VALUE: 1}\n  \
                        shader_variants:\n    - NAME: one\n    - NAME: two\n      VALUE: 2\n";

/// Three variants, built and locked: `one` and `two` from a template, and `gain`, which has a header.
fn locked() -> Project {
    let project = Project::with(&[
        ("src/fill.glsl", &shader("t_out[0] = ${VALUE};")),
        ("src/fill.yaml", VARIANTS),
        (
            "src/gain.glsl",
            &shader_with("#include \"gain.glslh\"\n", "t_out[0] *= GAIN;"),
        ),
        ("src/gain.glslh", "#define GAIN 3.0\n"),
    ]);
    project.spvkiln("build src -o out").succeeds();
    project
        .spvkiln("verify out --lock lock --update")
        .succeeds();
    project
}

/// What `verify` prints about a new build with these options, which must differ from the lock.
#[track_caller]
fn differences(project: &Project, options: &str) -> String {
    project
        .spvkiln(&format!("build src -o out {options}"))
        .succeeds();
    project
        .spvkiln("verify out --lock lock")
        .fails_with(&["--update"])
        .stdout
}

/// Makes the lock say that `one` had other bytes.
fn lock_other_bytes(project: &Project) {
    let digest = project.variant("one")["sha256"]
        .as_str()
        .unwrap()
        .to_owned();
    project.write(
        "lock",
        project.read("lock").replace(&digest, &"0".repeat(64)),
    );
}

#[test]
fn the_example_gives_the_modules_in_its_lock_file() {
    let project = Project::new();
    run(project
        .command(SPVKILN)
        .arg("build")
        .arg(checkout("examples/kernels"))
        .args(["-o", "out"]))
    .succeeds();
    let lock = checkout("examples/kernels.lock");
    let verified = run(project
        .command(SPVKILN)
        .args(["verify", "out", "--lock"])
        .arg(lock));
    assert_eq!(
        verified.status,
        Some(0),
        "{}If this is meant, run scripts/lock-example.",
        verified.stdout
    );
}

#[test]
fn a_clean_build_matches_its_manifest_and_its_lock() {
    let project = locked();
    project
        .spvkiln("verify out")
        .succeeds()
        .says("3 modules match the manifest");
    project
        .spvkiln("build src -o again --no-cache -j 1")
        .succeeds();
    project
        .spvkiln("verify again --lock lock")
        .succeeds()
        .says("3 modules match the manifest and lock");
}

#[test]
fn an_altered_a_missing_and_a_stray_module_are_each_named() {
    let project = locked();
    let mut bytes = project.bytes("out/spv/one.spv");
    *bytes.last_mut().unwrap() ^= 1;
    project.write("out/spv/one.spv", bytes);
    std::fs::rename(
        project.path("out/spv/two.spv"),
        project.path("out/spv/stray.spv"),
    )
    .unwrap();
    project.spvkiln("verify out").fails_with(&[
        "out/spv/one.spv is not the module that the manifest describes",
        "cannot read out/spv/two.spv",
        "out/spv/stray.spv is not in the manifest",
    ]);
}

#[test]
fn a_damaged_folder_cannot_be_locked() {
    let project = locked();
    project.write("out/spv/one.spv", "");
    project
        .spvkiln("verify out --lock new --update")
        .fails_with(&["one.spv"]);
    assert!(!project.path("new").exists());
}

#[test]
fn an_edited_header_is_blamed_for_only_the_variants_that_changed() {
    let project = locked();
    project.write("src/gain.glslh", "#define GAIN 4.0\n");
    assert_eq!(
        differences(&project, ""),
        "changed gain: source gain.glslh changed\n"
    );

    let before = project.read("lock");
    project
        .spvkiln("verify out --lock lock --update")
        .succeeds()
        .says("changed gain");
    project.spvkiln("verify out --lock lock").succeeds();
    let after = project.read("lock");
    assert_eq!(
        before
            .lines()
            .zip(after.lines())
            .filter(|(old, new)| old != new)
            .count(),
        1
    );
}

#[test]
fn an_edited_variant_file_shows_as_parameters_and_as_added_and_removed_variants() {
    let project = locked();
    project.write(
        "src/fill.yaml",
        VARIANTS
            .replace("NAME: one", "NAME: unit")
            .replace("VALUE: 2", "VALUE: 5"),
    );
    assert_eq!(
        differences(&project, ""),
        "removed one\nchanged two: parameter VALUE was 2, is 5\nadded unit\n"
    );
}

#[test]
fn a_changed_option_is_given_with_both_values() {
    let project = locked();
    let level = "changed one: option optimization was \"performance\", is \"none\"\n";
    assert!(differences(&project, "-O none").contains(level));
    assert!(
        differences(&project, "-g").contains("changed one: option debug was not set, is true\n")
    );
    let target = "changed one: option target_env was \"vulkan1.1\", is \"vulkan1.2\"\n";
    assert!(differences(&project, "--target-env vulkan1.2").contains(target));
}

#[test]
fn other_bytes_from_the_same_inputs_are_blamed_on_the_toolchain() {
    let project = locked();
    lock_other_bytes(&project);
    assert!(differences(&project, "").starts_with("changed one: no source, option or version did"));

    let now = project.json("lock")["toolchain"]["shaderc"].to_string();
    project.write(
        "lock",
        project
            .read("lock")
            .replace(&format!("\"shaderc\":{now}"), "\"shaderc\":\"2020.1\""),
    );
    assert_eq!(
        differences(&project, ""),
        format!("changed one: toolchain shaderc was \"2020.1\", is {now}\n")
    );
}

#[test]
fn an_edit_that_changes_no_module_passes_with_a_note() {
    let project = locked();
    project.write("src/gain.glslh", "#define GAIN 3.0 // decibels\n");
    project.spvkiln("build src -o out").succeeds();
    project
        .spvkiln("verify out --lock lock")
        .succeeds()
        .says("inputs have changed");
}

#[test]
fn a_lock_file_checked_out_on_windows_still_matches() {
    let project = locked();
    project.write(
        "lock",
        format!("\u{feff}{}", project.read("lock").replace('\n', "\r\n")),
    );
    project.spvkiln("verify out --lock lock").succeeds();
}

#[test]
fn a_missing_conflicted_or_newer_lock_file_is_an_error() {
    let project = locked();
    project
        .spvkiln("verify out --lock absent")
        .fails_with(&["cannot read absent", "--update"]);
    project
        .spvkiln("verify out --update")
        .exits(2)
        .says("--lock");

    let good = project.read("lock");
    project.write("lock", good.replace("\"format\": 1", "\"format\": 2"));
    project
        .spvkiln("verify out --lock lock")
        .fails_with(&["has format 2"]);
    project.write(
        "lock",
        good.replace("    \"one\"", "<<<<<<< HEAD\n    \"one\""),
    );
    project
        .spvkiln("verify out --lock lock")
        .fails_with(&["lock:6:1", "<<<<<<< HEAD"]);
    project
        .spvkiln("verify out --lock lock --update")
        .succeeds();
    assert_eq!(project.read("lock"), good);
}

#[test]
fn a_variant_that_a_merge_left_twice_is_an_error() {
    let project = locked();
    let line = project
        .read("lock")
        .lines()
        .find(|line| line.contains("\"one\""))
        .unwrap()
        .to_owned();
    lock_other_bytes(&project);
    project.write(
        "lock",
        project
            .read("lock")
            .replace("    \"two\"", &format!("{line}\n    \"two\"")),
    );
    project
        .spvkiln("verify out --lock lock")
        .fails_with(&["variant one is listed twice", "lock:7"]);
}
