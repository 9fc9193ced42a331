//! No command replaces or removes a file that it cannot show to be its own, and none leaves a build stale.

use std::fs;
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::project::{Project, SPVKILN, assert_same_files, shader, shader_with};

fn sources() -> Project {
    Project::with(&[
        ("s/a.glsl", &shader_with("#include \"table.txt\"\n", "")),
        ("s/table.txt", "// mine\n"),
        ("s/b.glsl", &shader("t_out[0] = 1;")),
        ("names.txt", "a\n"),
    ])
}

/// Runs a command that must fail, and must leave every file as it was.
#[track_caller]
fn refused(project: &Project, command: &str, text: &str) {
    let visible = || {
        project
            .files("")
            .into_iter()
            .filter(|(name, _)| !name.starts_with(".cache"))
            .collect()
    };
    let before = visible();
    project
        .shell(&format!("spvkiln {command}"))
        .fails_with(&[text]);
    assert_same_files(&before, &visible());
}

#[test]
fn another_programs_manifest_and_modules_are_not_replaced() {
    let manifests = [
        "\u{feff}{\"name\": \"my app\", \"files\": [\"spv/mine.spv\"]}",
        "{\"format\": 1, \"toolchain\": {\"gcc\": \"12\"}, \"variants\": [{\"path\": \"spv/mine.spv\"}]}",
        "{\"name\": ",
        "not JSON",
    ];
    for manifest in manifests {
        let project = sources();
        project.write("out/manifest.json", manifest);
        project.write("out/spv/mine.spv", "mine");
        refused(&project, "build s -o out", "did not write this file");
    }
    for (file, flags) in [
        ("spv/a.spv", ""),
        ("shaders.bin", "--registry rust --storage embed"),
        ("shaders.c.bin", "--registry c --storage embed"),
    ] {
        let project = sources();
        project.write(&format!("out/{file}"), "mine");
        refused(&project, &format!("build s -o out {flags}"), file);
    }
}

#[test]
fn a_module_that_someone_has_replaced_is_not_removed() {
    let project = sources();
    project.shell("spvkiln build s -o out --registry c; rm s/b.glsl; echo mine > out/spv/b.spv; spvkiln build s -o out").succeeds();
    assert_eq!(project.read("out/spv/b.spv"), "mine\n");
}

#[test]
fn a_build_goes_on_after_its_manifest_was_cleaned_away() {
    for flags in ["", "--no-cache --registry c"] {
        let project = sources();
        project
            .shell(&format!(
                "spvkiln build s -o out {flags}; rm out/manifest.json s/a.glsl"
            ))
            .succeeds();
        project
            .shell(&format!(
                "spvkiln build s -o out -O none {flags}; spvkiln verify out"
            ))
            .succeeds();
    }
}

#[test]
fn no_output_or_report_lands_on_an_input() {
    let project = sources();
    project.write("p.py", "");
    project.write("flags", "--no-cache\n");
    project.write("flags2", "--filter\nb\n");
    project.write(
        "cases.txt",
        "- {name: one, variants: b, expect: {t_out: [1]}}",
    );
    project.write("names.txt.tera", "text");
    project.shell("spvkiln build s -o out -O none; mkdir spv; cp out/spv/a.spv spv; ln -s names.txt link; ln -s out/spv/a.spv module").succeeds();
    for command in [
        "build s -o new --require names.txt --depfile names.txt",
        "build s -o new --require names.txt --trace s/../link",
        "build s -o new --depfile s/table.txt",
        "build s -o new --prelude p.py --trace p.py",
        "build s -o new @flags --depfile flags",
        "build s -o new --depfile same --trace same",
        "build s -o new --registry c --depfile new/shaders.c",
        "build spv/a.spv -o . -O none",
        "build out/spv/a.spv -o out",
        "registry out -o . --require names.txt --registry-template names.txt.tera",
        "test out --cases cases.txt --json cases.txt",
        "test out --junit module",
        "test out --device adb --agent p.py --json p.py",
        "test out --json same --junit same",
        "test out @flags2 --json flags2",
    ] {
        refused(&project, command, "an output would replace this file");
    }
    project.write("s/a.yaml", "a: [");
    refused(
        &project,
        "build s -o new --trace s/table.txt",
        "invalid YAML",
    );
    project.write(
        "merged.txt",
        "<<<<<<< ours\none\n=======\ntwo\n>>>>>>> theirs\n",
    );
    refused(
        &project,
        "verify out --lock merged.txt --update",
        "not a lock file",
    );
}

#[test]
fn make_builds_again_when_a_new_header_hides_the_one_that_was_read() {
    let rule = "stamp:\n\tspvkiln build s/k.glsl -I far -o out --depfile k.d --depfile-target stamp && touch stamp\n-include k.d\n";
    for header in ["gain.h", "deep/er/gain.h"] {
        let project = Project::with(&[
            ("Makefile", rule),
            ("s/k.glsl", &shader(&format!("#include \"{header}\""))),
            (&format!("far/{header}"), "t_out[0] = 1;"),
        ]);
        project.shell("touch -d '1 hour ago' s s/*; make; make -q; touch -d '1 second ago' stamp; find far -exec touch -d '1 hour ago' {} +; make -q").succeeds();
        let before = project.bytes("out/spv/k.spv");
        project.write(&format!("s/{header}"), "t_out[0] = 2;");
        project.shell("make").succeeds();
        assert_ne!(project.bytes("out/spv/k.spv"), before);
    }
}

#[track_caller]
fn wait_until(what: &str, holds: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "never came to pass: {what}");
        sleep(Duration::from_millis(20));
    }
}

/// Ends the process even when the test fails.
struct Running(std::process::Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
fn watch_sees_a_header_that_is_mended_or_new_and_not_a_log() {
    for source in ["s/k.glsl", "s"] {
        let project = Project::with(&[
            ("s/k.glsl", &shader("#include \"gain.txt\"")),
            ("s/gain.txt", "${oops}"),
        ]);
        let log = fs::File::create(project.path("s/build.log")).unwrap();
        let _watch = Running(
            project
                .command(SPVKILN)
                .args(["build", source, "-o", "out", "--watch"])
                .stderr(log)
                .spawn()
                .unwrap(),
        );
        let rounds = || {
            project
                .read("s/build.log")
                .matches("watching for changes")
                .count()
        };
        wait_until("the first build", || rounds() == 1);
        project
            .shell("echo '#include \"new.txt\"' > .next; mv .next s/gain.txt")
            .succeeds();
        wait_until("the second build", || rounds() == 2);
        project.write("s/new.txt", "");
        wait_until("a module", || {
            rounds() >= 3 && project.path("out/spv/k.spv").exists()
        });
        sleep(Duration::from_secs(1));
        assert_eq!(rounds(), 3, "{}", project.read("s/build.log"));
    }
}

#[test]
fn a_failed_build_keeps_what_it_compiled() {
    let project = sources();
    for broken in ["a0.glsl", "z.glsl"] {
        project.write(&format!("s/{broken}"), shader("oops;"));
        project
            .spvkiln(&format!("build s -o out --cache {broken}.cache"))
            .exits(1);
        fs::remove_file(project.path(&format!("s/{broken}"))).unwrap();
        project
            .spvkiln(&format!("build s -o out --cache {broken}.cache"))
            .succeeds()
            .says("2 cached, 0 compiled");
    }
}

#[test]
fn nothing_that_a_hung_tool_started_is_left_running() {
    for (kind, is_killed) in [
        ("spirv-val", false),
        ("spirv-opt", false),
        ("spirv-val", true),
    ] {
        let project = sources();
        project.spvkiln("build s -o first").succeeds();
        let ids = project.path("ids");
        project.script(
            "hang",
            &format!(
                "/bin/sleep 600 &\necho $$ $! > {ids:?}.new\n/bin/mv {ids:?}.new {ids:?}\nwait"
            ),
        );
        let build = format!("build first/spv/b.spv -o out --compiler {kind}=hang");
        if is_killed {
            let _build = Running(
                project
                    .command(SPVKILN)
                    .args(build.split(' '))
                    .spawn()
                    .unwrap(),
            );
            wait_until("the tool's start", || ids.exists());
        } else {
            project
                .spvkiln(&format!("{build} --compile-timeout 2 --deny-warnings"))
                .fails_with(&["time limit"]);
        }
        for id in project.read("ids").split_whitespace() {
            // Where nothing reaps orphans, one that has ended stays listed.
            wait_until("the tool's end", || {
                fs::read_to_string(format!("/proc/{id}/stat"))
                    .map_or(true, |stat| stat.contains(") Z "))
            });
        }
    }
}
