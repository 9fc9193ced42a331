//! What `check` shows and writes.

use insta::{assert_snapshot, with_settings};
use serde_json::{Value, json};

use super::{check, findings, kernel};
use crate::project::Project;

/// Two variants that share a race in a header, and a line that neither reaches.
fn with_race() -> Project {
    let header = "shared float tile[8];
float mirrored(uint me, float value) {
  tile[me] = value;
  return tile[7 - me];
}
";
    let body = "dst[i] = mirrored(me, ${KIND}(src[i]));\nif (me > 8)\n  dst[0] = 0.0;";
    Project::with(&[
        ("src/mirror.glslh", header),
        ("src/k.glsl", &kernel("#include \"mirror.glslh\"", body)),
        (
            "src/k.yaml",
            "k:
  parameter_names_with_default_values: {KIND: float}
  shader_variants: [{NAME: k_float}, {NAME: k_int, KIND: int}]",
        ),
    ])
}

#[test]
fn one_cause_is_shown_once_with_both_places_and_a_command_that_repeats_it() {
    let project = with_race();
    let outcome = check(&project, "").exits(1);
    let shown = outcome.stderr + &outcome.stdout;
    with_settings!({filters => [(r"in [0-9.]+ s", "in [time]"), (r"spvkiln [0-9.]+;", "spvkiln [version];")]}, { assert_snapshot!(shown) });
    let (_, command) = shown.split_once("repeat: ").unwrap();
    project
        .shell(command.lines().next().unwrap())
        .exits(1)
        .says("error[race]")
        .says("tested 1 variant ");
    assert_eq!(
        project
            .files(".")
            .keys()
            .filter(|name| name.ends_with(".spv"))
            .count(),
        0
    );
}

#[test]
fn an_error_fails_the_variants_in_every_report() {
    let project = with_race();
    check(&project, "--junit junit.xml --sarif report.sarif").fails_with(&["0 passed, 2 failed"]);
    assert_eq!(findings(&project), ["mirror.glslh:4 error race"]);
    assert_eq!(
        project
            .read("junit.xml")
            .matches("<failure message=\"src/mirror.glslh:4")
            .count(),
        2
    );
    let results = &project.json("report.sarif")["runs"][0]["results"];
    assert_eq!(results.as_array().unwrap().len(), 1);
    assert_eq!(
        results[0]["properties"]["variants"],
        json!(["k_float", "k_int"])
    );
    assert_eq!(
        results[0]["relatedLocations"][0]["physicalLocation"]["region"]["startLine"],
        3
    );
}

#[test]
fn coverage_counts_the_variants_that_reach_each_line_of_each_file() {
    let project = with_race();
    check(&project, "--allow race --coverage lines.info").succeeds();
    let lcov = project.read("lines.info");
    let record = |file| {
        lcov.split("end_of_record")
            .find(|record| record.contains(file))
            .unwrap()
    };
    assert!(
        record("SF:src/k.glsl").contains("DA:8,2\nDA:9,2\nDA:10,0\n"),
        "{lcov}"
    );
    assert!(
        record("SF:src/mirror.glslh").contains("DA:3,2\nDA:4,2\n"),
        "{lcov}"
    );
}

#[test]
fn no_report_replaces_a_source() {
    let project = with_race();
    let before = project.files("src");
    for flag in ["--json", "--junit", "--sarif", "--coverage"] {
        let outcome = project.spvkiln(&format!("check src {flag} src/k.yaml"));
        assert_ne!(outcome.status, Some(0), "{flag}");
    }
    assert_eq!(project.files("src"), before);
}

#[test]
fn results_are_the_same_at_any_number_of_jobs_and_in_shards() {
    let project = Project::new();
    project.copy("tests/faults", "src");
    let results = |flags: &str| {
        check(
            &project,
            &format!("--env MENDED= --filter *r* --filter *m* {flags}"),
        )
        .exits(1);
        let report = project.json("report.json");
        let kept = |result: &Value| json!([result["variant"], result["findings"]]).to_string();
        Vec::from_iter(report["results"].as_array().unwrap().iter().map(kept))
    };
    let mut in_shards = [results("-j 3 --shard 1/2"), results("-j 3 --shard 2/2")].concat();
    in_shards.sort();
    assert_eq!(in_shards, results("-j 1"));
}
