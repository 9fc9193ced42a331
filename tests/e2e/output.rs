//! The output folder and the depfile, through changes and faults.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use crate::project::{Project, SPVKILN, assert_same_files, run, shader, shader_with};

fn family(count: usize, value: u32) -> Project {
    let project = Project::with(&[("src/t.glsl", &shader("t_out[0] = ${N}.0 + ${VALUE}.5;"))]);
    resize(&project, count, value);
    project
}

fn resize(project: &Project, count: usize, value: u32) {
    project.write("src/t.yaml", format!("t:\n  parameter_names_with_default_values: {{VALUE: {value}}}\n  generate_variant_forall: {{N: [{{RANGE: [1, {count}]}}]}}\n"));
}

#[test]
fn removed_variants_and_registries_leave_and_other_files_stay() {
    let project = family(3, 0);
    project.spvkiln("build src -o out --registry c").succeeds();
    ["out/notes.txt", "out/spv/theirs.spv"]
        .iter()
        .for_each(|path| project.write(path, "mine"));
    resize(&project, 1, 0);
    project.spvkiln("build src -o out").succeeds();
    assert_eq!(
        project.files("out").into_keys().collect::<Vec<_>>(),
        [
            "manifest.json",
            "notes.txt",
            "spv/t_1.spv",
            "spv/theirs.spv"
        ]
    );
}

#[test]
fn a_tampered_output_is_put_right_and_a_tampered_manifest_deletes_nothing_outside() {
    let project = family(2, 0);
    project.spvkiln("build src -o out").succeeds();
    let good = project.files("out");
    project.write("out/spv/t_1.spv", vec![0; good["spv/t_1.spv"].len()]);
    project.write("precious.spv", "mine");
    project.write(
        "out/manifest.json",
        r#"{"variants": [{"path": "spv/../../precious.spv"}]}"#,
    );
    project.spvkiln("build src -o out").succeeds();
    assert_same_files(&good, &project.files("out"));
    assert_eq!(project.read("precious.spv"), "mine");
}

#[test]
fn a_failed_build_leaves_the_last_good_output_whole() {
    let project = family(3, 0);
    project.spvkiln("build src -o out --registry c").succeeds();
    let good = project.files("out");
    resize(&project, 2, 1);
    project.write("wanted.txt", "t_3\n");
    project
        .spvkiln("build src -o out --registry c --require wanted.txt")
        .exits(1);
    project.write("src/u.glsl", shader("broken"));
    project.spvkiln("build src -o out --registry c").exits(1);
    assert_same_files(&good, &project.files("out"));
}

#[test]
fn a_full_disk_loses_nothing() {
    let project = family(40, 0);
    project.spvkiln("build src -o out").succeeds();
    let good = project.files("out");
    resize(&project, 50, 1);
    // Writes past the file size limit fail as they do on a full disk: some files fit, and the manifest does not.
    let script = format!("trap '' XFSZ; ulimit -f 8; exec '{SPVKILN}' build src -o out");
    run(project.command("sh").args(["-c", &script])).fails_with(&["cannot write", "manifest.json"]);
    assert_same_files(&good, &project.files("out"));
    project.spvkiln("build src -o out").succeeds();
    project.spvkiln("build src -o clean --no-cache").succeeds();
    assert_same_files(&project.files("clean"), &project.files("out"));
}

#[test]
fn a_cache_that_cannot_be_written_is_a_warning() {
    let project = family(1, 0);
    project.write("file", "");
    project
        .spvkiln("build src -o out --cache file/cache")
        .succeeds()
        .says("warning: cannot write to the cache");
    assert!(project.path("out/spv/t_1.spv").exists());
}

/// If there is a manifest, every module that it lists is there and is its own.
fn assert_whole_or_unmarked(project: &Project) {
    if project.path("out/manifest.json").exists() {
        project.spvkiln("diff out out").succeeds();
    }
}

#[test]
fn a_build_killed_at_any_moment_is_mended_by_the_next() {
    let project = family(1, 0);
    let states = [(150, 1), (90, 2)];
    for (index, (count, value)) in states.into_iter().enumerate() {
        resize(&project, count, value);
        project
            .spvkiln(&format!("build src -o clean{index} -O none --registry c"))
            .succeeds();
    }
    let mut interrupted = 0;
    for round in 0..400 {
        let (count, value) = states[round % 2];
        resize(&project, count, value);
        let mut child = project
            .command(SPVKILN)
            .args("build src -o out -O none --registry c".split(' '))
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        // Early rounds strike anywhere; the rest wait for the folder to be touched.
        let sign = project.path(if round % 4 < 2 {
            "out/.spvkiln-staging"
        } else {
            "out/.spvkiln-staging/manifest.json"
        });
        while round >= 6 && !sign.exists() && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_micros(50));
        }
        std::thread::sleep(Duration::from_micros(
            if round < 6 { 15_000 } else { 40 } * (round as u64 % 7),
        ));
        child.kill().unwrap();
        child.wait().unwrap();
        interrupted += usize::from(project.path("out/.spvkiln-staging").exists());
        assert_whole_or_unmarked(&project);
        if round % 3 != 0 {
            project
                .spvkiln("build src -o out -O none --registry c")
                .succeeds();
            assert_same_files(
                &project.files(&format!("clean{}", round % 2)),
                &project.files("out"),
            );
        }
        if round >= 24 && interrupted >= 3 {
            return;
        }
    }
    panic!("only {interrupted} kills fell within a write");
}

#[test]
fn builds_at_once_share_a_cache_and_a_folder() {
    let project = family(40, 0);
    let start = |level: &str| {
        project
            .command(SPVKILN)
            .args(["build", "src", "-o", "out", "-O", level])
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    for mut child in ["none", "size", "none", "size"].map(start) {
        assert!(child.wait().unwrap().success());
    }
    let level = project.variant("t_1")["optimization"].clone();
    project
        .spvkiln(&format!(
            "build src -o clean --no-cache -O {}",
            level.as_str().unwrap()
        ))
        .succeeds();
    assert_same_files(&project.files("clean"), &project.files("out"));
}

#[test]
fn make_and_ninja_read_the_depfile_whatever_the_paths_hold() {
    let header = "src/a b#$c:é/g.glslh";
    let command = format!(
        "'{SPVKILN}' build src -o out --depfile deps.d --depfile-target stamp && echo ran >> log && touch stamp"
    );
    let files = [
        (
            "make",
            "Makefile",
            format!("stamp:\n\t{command}\n-include deps.d\n"),
        ),
        (
            "ninja",
            "build.ninja",
            format!(
                "rule shaders\n  command = {command}\n  depfile = deps.d\nbuild stamp: shaders\n"
            ),
        ),
    ];
    for (program, file, text) in files {
        let project = Project::with(&[
            (file, &text),
            ("src/t.glsl", &shader_with("#include \"g.glslh\"\n", "")),
            (header, "int a;\n"),
        ]);
        let runs = || {
            run(&mut project.command(program)).succeeds();
            project.read("log").lines().count()
        };
        assert_eq!([runs(), runs()], [1, 1], "{program}");
        fs::File::open(project.path(header))
            .unwrap()
            .set_modified(SystemTime::now() + Duration::from_secs(5))
            .unwrap();
        assert_eq!(runs(), 2, "{program}");
        project.write("src/t.glsl", shader(""));
        fs::remove_file(project.path(header)).unwrap();
        assert_eq!(runs(), 3, "{program}");
    }
}

#[test]
fn a_trace_has_a_span_for_each_job_and_the_slowest_are_listed() {
    let project = family(3, 0);
    let built = project
        .spvkiln("build src -o out --trace trace.json --slowest 2")
        .succeeds();
    assert_eq!(
        built
            .stderr
            .lines()
            .filter(|line| line.contains(" ms  t_"))
            .count(),
        2
    );
    let trace = project.json("trace.json");
    let count = |kind: &str| {
        trace["traceEvents"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|event| event["cat"] == kind && event["ph"] == "X")
            .count()
    };
    assert_eq!(["expand", "translate", "finish"].map(count), [1, 3, 3]);
}

#[test]
fn watch_builds_again_after_an_edit_and_outlives_an_error() {
    let project = family(1, 0);
    // `timeout` ends the wait, and so the test, if a change is never noticed.
    project.write("args", "-Dbroken=broken");
    let mut child = project
        .command("timeout")
        .args([
            "120", SPVKILN, "build", "src", "-o", "src/out", "--watch", "@args",
        ])
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap())
        .lines()
        .map(Result::unwrap);
    let mut sees = |text: &str| lines.any(|line| line.contains(text));
    let mut seen = vec![sees("built 1 variant")];
    project.write("src/u.glsl", shader("broken;"));
    seen.push(sees("'broken'"));
    project.write("args", "-Dbroken=");
    seen.push(sees("built 2 variants"));
    project.write("src/v.glsl", shader(""));
    seen.push(sees("built 3 variants"));
    run(project
        .command("sh")
        .args(["-c", &format!("kill {}", child.id())]));
    child.wait().unwrap();
    assert_eq!(seen, [true; 4]);
}

#[test]
fn a_terminal_gets_a_bar_and_anything_else_plain_lines() {
    let project = Project::with(&[
        ("t.glsl", "$x = sum(i for i in range(100000))\n"),
        (
            "t.yaml",
            "t:\n  generate_variant_forall: {N: [RANGE: [1, 100]]}\n",
        ),
    ]);
    let mut on_terminal = project.command("script");
    on_terminal.env("TERM", "xterm").args([
        "-qec",
        &format!("'{SPVKILN}' list . --no-cache"),
        "/dev/null",
    ]);
    run(&mut on_terminal).succeeds().says("expanding [====");
    assert!(
        !project
            .spvkiln("list . --no-cache")
            .succeeds()
            .stderr
            .contains(['\r', '\x1b'])
    );
}
