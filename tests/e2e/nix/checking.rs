//! `checkShaders`, in a sandbox with no driver.

use super::building::with_shaders;
use super::consumer::Consumer;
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
            "report.html",
            "report.json"
        ]
    );
    assert!(reports["coverage.lcov"].starts_with(b"SF:shaders/scale.glsl\n"));
    let report: serde_json::Value = serde_json::from_slice(&reports["report.json"]).unwrap();
    assert_eq!(report["summary"]["passed"], 4);
    assert_eq!(report["results"][0]["cases"][0]["status"], "passed");

    consumer.project.write(
        "flake/shaders/sum.glsl",
        shader_with("shared float total;\n", "total = t_out[0];"),
    );
    consumer
        .nix("build --no-link .#check")
        .fails_with(&["[same-value-race]", " shaders/sum.glsl:6:1"]);
    let kept = files_in(&consumer.build(".#check.report"));
    assert!(String::from_utf8_lossy(&kept["findings.sarif"]).contains("\"shaders/sum.glsl\""));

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

#[test]
fn a_comment_runs_no_shader_and_a_finding_follows_its_line() {
    let consumer = Consumer::new();
    let project = &consumer.project;
    project.add_lavapipe();
    project.write(
        "flake/shaders/sum.glslh",
        "// Sums.\nshared float total;\nvoid add(float x) { total = x; }\n",
    );
    let sum = shader_with(
        "#include \"sum.glslh\"\n",
        "add(t_out[0]); t_out[gl_GlobalInvocationID.x + 1] = 1.0;",
    );
    project.write("flake/shaders/sum.comp", sum);
    project.write(
        "flake/shaders/fill.comp",
        shader_with("", "t_out[gl_GlobalInvocationID.x] = 1.0;"),
    );
    consumer.define(
        r#"shaders = buildShaders { name = "s"; src = ./shaders; };
           check = checkShaders { inherit shaders; };
           test = testShaders { inherit shaders; };
           described = shaders.overrideAttrs (old: { meta = old.meta // { homepage = "here"; }; });"#,
    );
    let runs = |line: u32| {
        let log = consumer
            .nix("build --no-link --verbose .#check .#test")
            .succeeds()
            .says(&format!("shaders/sum.glslh:{line}:"))
            .stderr;
        for name in ["s-check-report", "s-test"] {
            assert!(
                log.contains(&format!("{name}> took 2 results from the cache, and ran 0")),
                "{log}"
            );
        }
        log.lines()
            .filter(|line| line.starts_with("building '") && line.contains("-results.drv"))
            .count()
    };
    // For the check and for the test: each template, and the programs.
    assert_eq!(runs(3), 6);
    project.edit(
        "flake/shaders/sum.glslh",
        "// Sums.\n",
        "/* Adds\n   up. */\n\n",
    );
    assert_eq!(runs(5), 0);
    project.edit("flake/shaders/fill.comp", "1.0", "2.0");
    assert_eq!(runs(5), 4);

    assert_eq!(
        consumer.derivation(".#described"),
        consumer.derivation(".#shaders")
    );
    consumer
        .nix("eval .#described.meta")
        .succeeds()
        .says("SPIR-V modules")
        .says("here");
}
