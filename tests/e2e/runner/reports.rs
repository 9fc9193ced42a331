//! Choosing variants, and the files that a run writes.

use super::{DOUBLE, WIDE_GROUP, built, spvkiln, test};
use crate::project::{Project, run};

fn names(project: &Project) -> Vec<String> {
    let report = project.json("report.json");
    report["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|result| result["variant"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn shards_cover_several_folders_once_and_an_empty_one_passes() {
    let project = built(&[("a.glsl", DOUBLE), ("b.glsl", DOUBLE)]);
    project.write("more/c.glsl", DOUBLE);
    project.spvkiln("build more -o second").succeeds();
    let mut seen = Vec::new();
    for shard in 1..=4 {
        test(&project, &format!("second --shard {shard}/4")).succeeds();
        seen.extend(names(&project));
    }
    assert_eq!(seen, ["a", "b", "c"]);
    test(&project, "second --filter a --filter c*").succeeds();
    assert_eq!(names(&project), ["a", "c"]);
    test(&project, "--filter z*").fails_with(&["--filter z* matches no variant"]);
    test(&project, "--shard 0/4").exits(2);
    run(&mut spvkiln(&project, "test src")).fails_with(&["manifest.json"]);
}

#[test]
fn a_failure_reaches_the_json_the_junit_report_and_the_artifacts() {
    let project = built(&[
        ("bad.glsl", DOUBLE),
        ("good.glsl", DOUBLE),
        ("wide.glsl", WIDE_GROUP),
    ]);
    project.write(
        "c.test.yaml",
        "- {name: 'a < \"b\" & c', variants: bad, inputs: {t_in: [1.5]}, expect: {t_out: [3]}}",
    );
    test(
        &project,
        "--cases c.test.yaml --junit new/junit.xml --artifacts kept",
    )
    .fails_with(&["1 passed, 1 failed, 1 skipped"]);
    let summary = serde_json::json!({"variants": 3, "passed": 1, "failed": 1, "skipped": 1, "expected_failure": 0, "unchecked": 0});
    assert_eq!(project.json("report.json")["summary"], summary);

    let read = "import xml.etree.ElementTree as E; s = E.parse('new/junit.xml').find('testsuite')
print(s.get('tests'), [[c.get('name')] + [i.tag for i in c] for c in s], s.find('*/failure').get('message'))";
    let parsed = run(project.command("python3").args(["-c", read])).succeeds();
    parsed.says("3 [['bad', 'failure'], ['good'], ['wide', 'skipped']] case `a < \"b\" & c`");

    assert_eq!(
        project.bytes("kept/bad/module.spv"),
        project.bytes("out/spv/bad.spv")
    );
    let input = &project.json("kept/bad/failure.json")["runs"][0]["resources"][1];
    assert_eq!(
        project.bytes(&format!("kept/bad/{}", input["file"].as_str().unwrap())),
        1.5f32.to_le_bytes()
    );
    assert!(!project.path("kept/good").exists());
}
