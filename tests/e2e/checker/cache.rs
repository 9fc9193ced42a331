//! Results that come from the cache are those that a run would give.

use serde_json::Value;

use crate::project::{Project, shader, shader_with};

const HEADER: &str = "shared float total;\nvoid add(float x) { total = x; }\n";
const CASES: &str = "- {name: one, variants: fill, inputs: {t_out: [0]}, expect: {t_out: [1]}}\n";

fn project() -> Project {
    Project::with(&[
        ("s/sum.glslh", HEADER),
        (
            "s/sum.comp",
            &shader_with(
                "#include \"sum.glslh\"\n",
                "add(t_out[0]); t_out[gl_GlobalInvocationID.x + 1] = 1.0;",
            ),
        ),
        (
            "s/fill.comp",
            &shader("if (gl_GlobalInvocationID.x == 0) t_out[0] += 1.0;"),
        ),
        ("s/s.test.yaml", CASES),
    ])
}

#[track_caller]
fn recalled(project: &Project, command: &str) -> usize {
    recalled_from(project, command, "--cache cache")
}

/// Runs `command` with the flags of a cache and with no cache, and gives how many results the cache had.
#[track_caller]
fn recalled_from(project: &Project, command: &str, cache: &str) -> usize {
    let [(cached, theirs), (fresh, ours)] = [cache, "--no-cache"].map(|cache| {
        let run = project.spvkiln(&format!("{command} {cache} --cases s --json report.json"));
        let mut report = project.json("report.json");
        report["seconds"] = Value::Null;
        for result in report["results"].as_array_mut().unwrap() {
            result["seconds"] = Value::Null;
            result["repeat"] = Value::Null;
        }
        (
            run,
            (
                report,
                project
                    .path("lines")
                    .exists()
                    .then(|| project.read("lines")),
            ),
        )
    });
    assert_eq!((cached.status, theirs), (fresh.status, ours));
    let marks = |text: &str| {
        Vec::from_iter(
            text.lines()
                .filter(|line| line.contains(['^', '>']))
                .map(str::to_owned),
        )
    };
    assert_eq!(marks(&cached.stderr), marks(&fresh.stderr));
    assert!(!fresh.stderr.contains("from the cache"));
    cached.stderr.split_once("took ").map_or(0, |(_, rest)| {
        rest.split(' ').next().unwrap().parse().unwrap()
    })
}

#[test]
fn a_check_runs_again_only_what_an_edit_or_a_flag_can_change() {
    let project = project();
    let check = |flags: &str| recalled(&project, &format!("check s --coverage lines {flags}"));
    assert_eq!([check(""), check(""), check("--deny-warnings")], [0, 2, 2]);

    project.edit(
        "s/sum.glslh",
        "void add",
        "// Adds.\n\n  /* up */ void   add",
    );
    assert_eq!(check(""), 2);
    assert_eq!(
        project.json("report.json")["results"][1]["findings"][0]["line"],
        4
    );

    project.edit("s/sum.glslh", "x; }", "x; } // spvkiln: allow(race)");
    assert_eq!(check(""), 1);
    project.edit("s/sum.glslh", "= x; } // spvkiln: allow(race)", "= -x; }");
    assert_eq!(check(""), 1);
    assert_eq!([check("--allow race"), check("--subgroup-size 8")], [0, 0]);

    project
        .spvkiln("check s --no-cache --baseline known.json --update-baseline")
        .succeeds();
    assert_eq!(
        [
            check("--baseline known.json"),
            check("--baseline known.json")
        ],
        [1, 2]
    );

    // A failure is never kept.
    project.edit("s/s.test.yaml", "[1]", "[2]");
    assert_eq!([check(""), check("")], [1, 1]);
}

#[test]
fn a_test_on_the_simulator_follows_its_modules_and_the_files_of_its_cases() {
    let project = project();
    project.edit("s/s.test.yaml", "[0]", "{file: start.bin}");
    project.write("s/start.bin", 0f32.to_le_bytes());
    let test = || {
        project.spvkiln("build s -o out").succeeds();
        recalled(&project, "test out --device simulator")
    };
    assert_eq!([test(), test()], [0, 2]);
    project.edit("s/sum.glslh", "void add", "// Adds.\nvoid add");
    assert_eq!(test(), 2);
    project.edit("s/sum.comp", "= 1.0", "= 2.0");
    assert_eq!(test(), 1);
    project.write("s/start.bin", 5f32.to_le_bytes());
    assert_eq!(test(), 1);
    assert_eq!(project.json("report.json")["summary"]["failed"], 1);
}

/// A run ahead sees only an excerpt of each file, so this fails if the judge reads a line that outlines leave out.
#[test]
fn results_that_were_gathered_from_outlines_are_those_of_a_run() {
    let project = Project::new();
    project.copy("tests/faults", "s");
    project.write(
        "s/none.test.yaml",
        "- {name: any, variants: '*', allow: [unchecked]}\n",
    );
    project
        .spvkiln("nix-part s --env MENDED= --batch check --output batch")
        .succeeds();
    project
        .spvkiln("step check --batch batch --gather results --cases s")
        .succeeds();
    let check = "check s --env MENDED= --coverage lines";
    assert_eq!(
        recalled_from(&project, check, "--no-cache --gathered results"),
        project.files("s").len() - 1
    );
}
