//! `--baseline` accepts what there was, and nothing new.

use super::{check, findings, kernel};
use crate::project::{Project, checkout};

const BODY: &str = "a[me] = src[i];\nbarrier();\nb[me] = a[7 - me];\ndst[i] = b[7 - me];";
const GATE: &str = "--baseline known.json --deny-warnings";

fn with_baseline() -> Project {
    let project = Project::with(&[
        ("src/k.glsl", &kernel("shared float a[8], b[8];", BODY)),
        ("src/idle.glsl", &kernel("", "if (me > 9) dst[i] = 1.0;")),
    ]);
    check(&project, GATE).fails_with(&["known.json", "--update-baseline"]);
    check(&project, &format!("{GATE} --update-baseline"))
        .succeeds()
        .says("2 in all, 2 added, 0 removed");
    project
}

#[test]
fn it_outlives_comments_and_moved_lines_and_fails_on_a_lost_barrier() {
    let project = with_baseline();
    project.edit(
        "src/k.glsl",
        "a[me] = src[i];",
        "// Two\n// lines.\na[me] = src[i];",
    );
    project.edit(
        "src/k.glsl",
        "dst[i] = b[7 - me];",
        "   dst[i]  = b[7 - me]; // Mirrored.",
    );
    check(&project, &format!("{GATE} --sarif r.sarif")).succeeds();
    let results = &project.json("r.sarif")["runs"][0]["results"];
    assert!(
        results
            .as_array()
            .unwrap()
            .iter()
            .all(|result| result["suppressions"][0]["kind"] == "external")
    );
    project.edit("src/k.glsl", "barrier();", "");
    check(&project, GATE).exits(1);
    assert_eq!(findings(&project), ["k.glsl:12 error race"]);
}

#[test]
fn an_entry_that_is_no_longer_needed_is_named_and_only_a_whole_run_removes_it() {
    let project = with_baseline();
    let before = project.read("known.json");
    project.edit("src/k.glsl", "dst[i] =", "barrier(); dst[i] =");
    check(&project, &format!("{GATE} --update-baseline --filter idle")).succeeds();
    assert_eq!(project.read("known.json"), before);
    check(&project, GATE)
        .succeeds()
        .says("no longer needed: race at `dst[i] = b[7 - me];`");
    check(&project, &format!("{GATE} --update-baseline"))
        .succeeds()
        .says("0 added, 1 removed");
}

#[test]
fn the_stored_format_opens_however_it_was_saved() {
    let project = with_baseline();
    let stored =
        std::fs::read_to_string(checkout("tests/e2e/checker/format-1.baseline.json")).unwrap();
    assert_eq!(project.read("known.json"), stored);
    project.write(
        "known.json",
        format!("\u{feff}{}", stored.replace('\n', "\r\n")),
    );
    check(&project, GATE).succeeds();
    project.write(
        "known.json",
        stored.replace("\"format\": 1", "\"format\": 2"),
    );
    check(&project, GATE).fails_with(&["known.json", "format 2"]);
}

#[test]
fn it_is_written_over_no_other_file_and_by_no_run_that_broke() {
    let project = with_baseline();
    let before = project.files(".");
    project
        .spvkiln("check src --baseline src/k.glsl --update-baseline")
        .fails_with(&["replaces no other file"]);
    assert_eq!(project.bytes("src/k.glsl"), before["src/k.glsl"]);
    project.edit("src/k.glsl", "barrier();", "junk");
    check(&project, &format!("{GATE} --update-baseline")).exits(1);
    assert_eq!(project.bytes("known.json"), before["known.json"]);
}
