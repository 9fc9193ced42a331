//! `--message-format` and `annotate`.

use serde_json::Value;

use crate::project::{Project, Run, SPVKILN, run, shader, shader_with};

/// A repository, with its shaders in a folder whose name needs escaping.
fn project() -> Project {
    Project::with(&[
        (".git/HEAD", ""),
        (
            "a,b/sum.comp",
            &shader_with(
                "shared float total;\n",
                "total = t_out[0]; t_out[gl_GlobalInvocationID.x + 1] = 1.0;",
            ),
        ),
        ("a,b/bad.comp", &shader("t_out[0] = missing;")),
    ])
}

fn in_folder(project: &Project, arguments: &str) -> Run {
    run(project
        .command(SPVKILN)
        .current_dir(project.path("a,b"))
        .args(arguments.split(' ')))
}

#[test]
fn an_error_and_a_finding_have_their_places_from_the_root_in_every_format() {
    let project = project();
    for (command, status, file, line, severity) in [
        ("build bad.comp -o out", 1, "bad.comp", 5, "error"),
        ("check sum.comp", 0, "sum.comp", 6, "warning"),
    ] {
        let stdout = |format: &str| {
            in_folder(&project, &format!("{command} --message-format {format}"))
                .exits(status)
                .stdout
        };
        let json: Value = serde_json::from_str(&stdout("json")).unwrap();
        assert_eq!(json["file"], format!("a,b/{file}"));
        assert_eq!(
            (&json["line"], &json["severity"]),
            (&line.into(), &severity.into())
        );

        let github = stdout("github");
        assert!(
            github.starts_with(&format!("::{severity} file=a%2Cb/{file},line={line},col=")),
            "{github}"
        );
        assert_eq!(github.lines().count(), 1);

        let gitlab: Value = serde_json::from_str(&stdout("gitlab")).unwrap();
        assert_eq!(
            gitlab[0]["location"],
            serde_json::json!({"path": json["file"], "lines": {"begin": line}})
        );
    }
    assert_eq!(
        in_folder(&project, "build sum.comp -o out --message-format gitlab")
            .succeeds()
            .stdout,
        "[]\n"
    );
}

#[test]
fn annotate_gives_each_finding_of_earlier_runs_once() {
    let project = project();
    for shard in ["one", "two"] {
        in_folder(
            &project,
            &format!("check sum.comp --sarif ../logs/{shard}/findings.sarif"),
        )
        .succeeds();
    }
    let annotated = project
        .spvkiln("annotate logs --message-format json")
        .succeeds();
    let json: Value = serde_json::from_str(&annotated.stdout).unwrap();
    assert_eq!(
        (&json["file"], &json["line"]),
        (&"a,b/sum.comp".into(), &6.into())
    );
    project
        .spvkiln("annotate a,b")
        .fails_with(&["there is no findings.sarif"]);
    project.write("other.json", "{}");
    project
        .spvkiln("annotate other.json")
        .fails_with(&["not a SARIF report"]);
}
