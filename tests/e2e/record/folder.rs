//! Which cases a recording keeps, and what it does with a folder that has some.

use super::{cases, record, shell, with_host};
use crate::project::{Project, assert_same_files};

#[test]
fn a_module_that_no_build_holds_is_saved_and_checked_from_the_folder_alone() {
    let project = with_host();
    for way in ["images", "addresses", "arrays"] {
        shell(
            &project,
            &format!("spvkiln record -o foreign --expect --check -- ./host {way}"),
        )
        .succeeds();
    }
    project
        .spvkiln("check foreign --cases foreign --deny-warnings")
        .succeeds()
        .says("3 checked by a case");
    record(&project, "--build out", "plain").succeeds();
    project
        .spvkiln("test out --cases plain --cases foreign --cases-only")
        .succeeds()
        .says("left out 3 optional cases, since no variant here matches");
    project
        .spvkiln("test out --cases foreign --cases-only")
        .fails_with(&["none could be run"]);
}

#[test]
fn cases_outlive_an_edit_and_then_tell_of_it() {
    let project = with_host();
    record(&project, "--build out --expect", "plain").succeeds();
    project.edit(
        "src/scale.comp",
        "{ uint count; }",
        "{ uint flags; uint count; }",
    );
    project.edit(
        "src/scale.comp",
        "float bias; uvec2 shift;",
        "uvec2 shift; float bias;",
    );
    project
        .spvkiln("check src --cases plain --cases-only")
        .succeeds()
        .says("1 checked by a case");
    project.edit("src/scale.comp", "+ settings.bias", "- settings.bias");
    project
        .spvkiln("check src --cases plain --cases-only")
        .fails_with(&["7 of 8 values of dst differ"]);
}

#[test]
fn recording_again_names_a_case_whose_results_have_changed() {
    let project = with_host();
    let again = || record(&project, "--build out --expect", "plain").succeeds();
    again();
    let before = project.files("plain");
    assert!(!again().stderr.contains("other results"));
    project.edit("src/scale.comp", "+ settings.bias", "- settings.bias");
    project.spvkiln("build src -o out").succeeds();
    again().says("other results than 1 earlier case expected, such as plain/scale/");
    assert_same_files(&before, &project.files("plain"));
}

#[test]
fn a_recording_gives_the_length_of_every_buffer() {
    let project = with_host();
    for way in ["plain", "addresses", "arrays"] {
        record(&project, "--build out", way).succeeds();
        let checked = project
            .spvkiln(&format!("check src --cases {way} --cases-only"))
            .succeeds()
            .says("cases cover");
        assert!(!checked.stderr.contains("no case gives"), "{way}");
    }
}

#[test]
fn of_many_dispatches_few_are_kept_and_the_same_ones_each_time() {
    let project = with_host();
    record(&project, "--build out", "many")
        .succeeds()
        .says("saw 2008 dispatches of 1 pipeline");
    assert!((2..=4).contains(&cases(&project, "many").len()));
    shell(
        &project,
        "spvkiln record -o again --build out -- ./host many",
    )
    .succeeds();
    assert_same_files(&project.files("again"), &project.files("many"));
}

#[test]
fn a_second_recording_adds_to_the_first_and_leaves_an_edited_file() {
    let project = with_host();
    record(&project, "--build out", "plain").succeeds();
    let name = project
        .files("plain")
        .into_keys()
        .find(|name| name.ends_with(".yaml"))
        .unwrap();
    project.edit(&format!("plain/{name}"), "count: 7", "count: 5");
    let edited = project.files("plain");
    record(&project, "--build out", "plain")
        .succeeds()
        .says("wrote 0 cases");
    assert_same_files(&project.files("plain"), &edited);
    shell(
        &project,
        "spvkiln record -o plain --build out -- ./host images",
    )
    .succeeds();
    assert_eq!(cases(&project, "plain").len(), 2);
    assert_eq!(project.files("plain")[&name], edited[&name]);
}

#[test]
fn it_says_that_it_holds_contents_and_holds_nothing_of_the_environment() {
    let project = with_host();
    shell(
        &project,
        "SECRET=hunter2 spvkiln record -o kept -- ./host plain hunter2",
    )
    .succeeds()
    .says("kept holds the contents");
    let is_leaked = |bytes: &Vec<u8>| {
        [b"hunter2".as_slice(), b"./host"]
            .iter()
            .any(|word| bytes.windows(word.len()).any(|part| part == *word))
    };
    assert!(!project.files("kept").values().any(is_leaked));
    let outcome = record(&project, "--build out --no-data --check", "indirect").succeeds();
    assert!(!outcome.stderr.contains("holds the contents"));
    assert_eq!(project.files("indirect").len(), 1);
    let case = &cases(&project, "indirect")[0];
    assert!(
        case.contains("dispatch: [2, 1, 1]")
            && case.contains("unknown: [src, settings]")
            && !case.contains("inputs"),
        "{case}"
    );
}

#[test]
fn past_the_budget_a_pipeline_keeps_its_sizes_and_its_small_contents() {
    let project = with_host();
    record(&project, "--build out --budget 1 --check", "large")
        .succeeds()
        .says("1 of them lack contents");
    let case = &cases(&project, "large")[0];
    assert!(
        case.contains("src: 4194304")
            && case.contains("unknown: [src]")
            && case.contains("settings.bias: 0.5"),
        "{case}"
    );
    shell(
        &project,
        "spvkiln record -o whole --build out --expect --check -- ./host large",
    )
    .succeeds()
    .says("1 checked by a case");
}

#[test]
fn a_dispatch_that_shows_a_fault_is_kept_whatever_the_budget() {
    let project = with_host();
    record(&project, "--build out --budget 0 --check", "late-overrun")
        .fails_with(&["wrote 2 cases", "error[out-of-range]"]);
}

#[test]
fn a_finding_in_a_module_from_glslc_shows_its_line_if_the_module_holds_it() {
    let project = Project::with(&[(
        "reverse.comp",
        "#version 450\nlayout(local_size_x = 64) in;\nlayout(binding = 0) buffer Data { float values[]; };\n\
        void main() {\n  values[gl_LocalInvocationID.x] = 1;\n}",
    )]);
    project.copy("examples/application", "application");
    shell(
        &project,
        "cc application/reverse.c -lvulkan -o reverse; mkdir -p out/spv",
    )
    .succeeds();
    let recorded = |flags: &str| {
        let compile = format!("glslc {flags} reverse.comp -o out/spv/reverse_float_64.spv");
        shell(
            &project,
            &format!("rm -rf r; {compile}; spvkiln record -o r --check -- ./reverse 60"),
        )
    };
    for flags in ["-g", "-g --target-env=vulkan1.1"] {
        recorded(flags).fails_with(&[
            "--> reverse.comp:5",
            "5 |   values[gl_LocalInvocationID.x] = 1;",
        ]);
    }
    let bare =
        recorded("").fails_with(&["--> r/modules/module_", "those that were compiled with -g"]);
    assert!(!bare.stdout.contains("reached"), "{}", bare.stdout);

    project.spvkiln("build reverse.comp -o other -g").succeeds();
    shell(
        &project,
        "spvkiln record -o r --build other -- ./reverse 64",
    )
    .succeeds()
    .says("r/modules has 1 module, named by SHA-256; no --build holds them");
}
