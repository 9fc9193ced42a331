//! `checkShaders`, in a sandbox with no driver.

use super::building::with_shaders;
use super::snippet;
use crate::project::{files_in, shader_with};

#[test]
fn a_check_gives_its_reports_and_fails_on_a_race_at_its_line() {
    let consumer = with_shaders(&snippet("checkShaders"));
    let reports = files_in(&consumer.build(".#check"));
    assert_eq!(
        Vec::from_iter(reports.keys()),
        [
            "coverage.lcov",
            "findings.sarif",
            "junit.xml",
            "report.json"
        ]
    );
    assert!(reports["coverage.lcov"].starts_with(b"SF:./scale.glsl\n"));
    let report: serde_json::Value = serde_json::from_slice(&reports["report.json"]).unwrap();
    assert_eq!(report["summary"]["passed"], 4);
    assert_eq!(report["results"][0]["cases"][0]["status"], "passed");

    consumer.project.write(
        "flake/shaders/sum.glsl",
        shader_with("shared float total;\n", "total = t_out[0];"),
    );
    consumer
        .nix("build --no-link .#check")
        .fails_with(&["[same-value-race]", "./sum.glsl:6:1"]);

    consumer
        .project
        .spvkiln("check flake/shaders/sum.glsl --baseline flake/known.json --update-baseline")
        .succeeds();
    consumer.project.edit(
        "flake/flake.nix",
        "denyWarnings = true;",
        "denyWarnings = true; baseline = ./known.json;",
    );
    consumer.build(".#check");
    consumer.project.edit(
        "flake/flake.nix",
        "baseline = ./known.json;",
        "allow = [ \"race\" \"unchecked\" ];",
    );
    consumer.build(".#check");
}
