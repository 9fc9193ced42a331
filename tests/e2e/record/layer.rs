//! What the layer makes of each way of using Vulkan.

use serde_json::json;

use super::{cases, record, shell, with_host};
use crate::project::{Project, assert_same_files, tool};

/// Each of these makes the one dispatch of `plain`.
const ALIKE: [&str; 12] = [
    "dynamic-offsets",
    "template",
    "copied-descriptors",
    "push-descriptors",
    "push-template",
    "newer-calls",
    "indirect",
    "secondary",
    "filled-by-the-device",
    "waits-for-the-host",
    "threads",
    "draws",
];
const OTHERS: [&str; 6] = [
    "simultaneous",
    "in-place",
    "images",
    "arrays",
    "addresses",
    "devices-and-processes",
];

/// Gives the variables that put the validation layers above ours and below it.
fn between_validators(project: &Project) -> String {
    let library = "libVkLayer_khronos_validation.so";
    let mut manifest = json!({"file_format_version": "1.2.0", "layer": {"type": "GLOBAL", "api_version": "1.4.0", "implementation_version": "1", "description": ""}});
    for name in ["above", "below"] {
        // Each needs its own copy, since the library has one table of devices.
        project.write(
            &format!("layers/{name}/{library}"),
            std::fs::read(tool(&format!("vulkan/lib/{library}"))).unwrap(),
        );
        manifest["layer"]["name"] = format!("VK_LAYER_{name}").into();
        manifest["layer"]["library_path"] = format!("./{name}/{library}").into();
        project.write(&format!("layers/{name}.json"), manifest.to_string());
    }
    let libraries = tool("vulkan/lib");
    format!(
        "export VK_LAYER_PATH=$PWD/layers LD_LIBRARY_PATH='{}' VK_KHRONOS_VALIDATION_VALIDATE_SYNC=1 VK_INSTANCE_LAYERS=VK_LAYER_above:VK_LAYER_SPVKILN_record:VK_LAYER_below\n",
        libraries.display()
    )
}

#[test]
fn between_two_validation_layers_every_way_gives_valid_calls_the_same_output_and_the_devices_results()
 {
    let project = with_host();
    let variables = between_validators(&project);
    let order = shell(
        &project,
        &format!("{variables} VK_LOADER_DEBUG=layer spvkiln record -o order -- ./host plain"),
    )
    .succeeds()
    .stderr;
    let (_, stack) = order.split_once("vkCreateDevice layer callstack").unwrap();
    let places = ["above", "SPVKILN_record", "below"]
        .map(|name| stack.find(&format!("VK_LAYER_{name}")).unwrap());
    assert!(places.is_sorted(), "{stack}");
    record(&project, "--build out --expect", "plain").succeeds();
    for way in ALIKE.iter().chain(&OTHERS) {
        let alone = shell(&project, &format!("./host {way}")).succeeds().stdout;
        let recorded = shell(
            &project,
            &format!("{variables} spvkiln record -o {way} --build out --expect -- ./host {way}"),
        )
        .succeeds();
        // The validation layers write to standard output.
        assert_eq!(recorded.stdout, alone, "{way}");
        assert!(
            cases(&project, way)
                .iter()
                .all(|case| case.contains("expect:")),
            "{way}"
        );
        if ALIKE.contains(way) && *way != "draws" {
            assert_same_files(&project.files(way), &project.files("plain"));
        } else {
            project
                .spvkiln(&format!(
                    "check src --target-env vulkan1.2 --cases {way} --cases-only --deny-warnings"
                ))
                .succeeds()
                .says(" 0 skipped");
            project
                .spvkiln(&format!("test out --cases {way} --cases-only --validate"))
                .succeeds()
                .says(" 0 skipped");
        }
    }
    assert_eq!(cases(&project, "devices-and-processes").len(), 3);
    project
        .spvkiln("bench out --cases in-place --filter scale")
        .succeeds();
}

#[test]
fn what_is_not_recorded_is_counted_and_named() {
    let project = with_host();
    record(&project, "--build out", "draws")
        .succeeds()
        .says("not recorded: draws: 2\n")
        .says("not recorded: dispatches with a base workgroup: 1\n")
        .says("never dispatched (3 variants):\n  follow\n  gather\n  paint\n");
}

#[test]
fn an_overrun_is_an_error_unless_the_device_or_the_pipeline_is_robust() {
    let project = with_host();
    record(&project, "--build out --check", "overrun").fails_with(&["error[out-of-range]"]);
    project
        .spvkiln("check src --cases overrun --cases-only")
        .fails_with(&["`src[8]` is read, past the end", "scale.comp:10"]);
    for way in ["robust-device", "robust-pipeline"] {
        record(&project, "--build out --check", way).succeeds();
    }
}

#[test]
fn two_buffers_in_one_memory_race_with_each_other() {
    record(&with_host(), "--check", "in-place-race").fails_with(&["error[race]"]);
}

#[test]
fn each_submission_of_a_command_buffer_has_its_own_contents() {
    let project = with_host();
    record(&project, "--build out --check", "reused")
        .fails_with(&["saw 6 dispatches", "error[out-of-range]"]);
    assert_eq!(cases(&project, "reused").len(), 2);
}

#[test]
fn a_descriptor_that_changes_after_it_is_bound_has_its_last_size_and_no_stale_contents() {
    let project = with_host();
    record(
        &project,
        "--build out --expect --check",
        "update-after-bind",
    )
    .succeeds();
    let [case] = &cases(&project, "update-after-bind")[..] else {
        panic!("there is one dispatch")
    };
    assert!(
        case.contains("src: 32")
            && case.contains("unknown: [src, settings]")
            && !case.contains("expect"),
        "{case}"
    );
}

#[test]
fn an_application_that_is_killed_leaves_its_recording_and_its_status() {
    let project = with_host();
    record(&project, "--build out --expect", "plain").succeeds();
    record(&project, "--build out --expect --check", "crash")
        .exits(137)
        .says("1 passed");
    assert_same_files(&project.files("crash"), &project.files("plain"));
    let stopped = "spvkiln record -o hang --build out --expect -- ./host hang >printed &\nuntil [ -s printed ]; do sleep 0.1; done; kill $!; wait $!";
    shell(&project, stopped).exits(143);
    assert_same_files(&project.files("hang"), &project.files("plain"));
}

#[test]
fn a_layer_that_cannot_write_lets_the_application_run() {
    let project = with_host();
    let alone = shell(&project, "./host images").succeeds().stdout;
    let limited = shell(
        &project,
        "spvkiln record -o full -- env SPVKILN_RECORD_FOLDER=missing ./host images",
    )
    .succeeds();
    assert_eq!(limited.says("the layer records no more").stdout, alone);
}

#[test]
fn streams_arguments_and_failure_pass_through() {
    let project = Project::new();
    let outcome = project
        .shell("echo in | spvkiln record -o cases -- sh -c 'cat; echo \"$0\" >&2; exit 7' @word")
        .exits(7)
        .says("@word\n");
    assert_eq!(outcome.says("no dispatch was recorded").stdout, "in\n");
    project
        .spvkiln("record -o cases --check -- true")
        .fails_with(&["no dispatch was recorded"]);
    project
        .spvkiln("record -o cases -- ./missing")
        .fails_with(&["./missing"]);
}

#[test]
fn an_application_that_would_open_the_named_driver_itself_goes_through_the_loader() {
    let project = with_host();
    let application = r#"sh -c '[ -f "$VK_DRIVER_FILES" ] || ./host plain'"#;
    shell(
        &project,
        &format!("spvkiln record -o cases --check -- {application}"),
    )
    .succeeds();
}
