//! The one invariant: only declared inputs, options and the toolchain reach an output.

use std::fs;
use std::os::unix::fs::symlink;

use crate::project::{Project, SPVKILN, assert_same_files, run, shader, shader_with};

#[test]
fn threads_folders_links_environment_and_cache_state_reach_no_byte() {
    let project = Project::new();
    project.copy("examples/kernels", "a");
    project.copy("examples/kernels", "far/away/b");
    fs::create_dir(project.path("links")).unwrap();
    for name in project.files("a").keys().rev() {
        symlink(
            project.path(&format!("a/{name}")),
            project.path(&format!("links/{name}")),
        )
        .unwrap();
    }
    for flags in [
        "--registry cpp --registry rust",
        "-g --registry c --storage compressed",
    ] {
        project
            .spvkiln(&format!("build a -o first --no-cache -j 1 {flags}"))
            .succeeds();
        let first = project.files("first");
        let same = |line: &str, summary: &str| {
            let mut command = project.command(SPVKILN);
            command
                .env_clear()
                .current_dir(project.path("far"))
                .args(format!("build {line} -o ../other {flags}").split(' '));
            run(&mut command).succeeds().says(summary);
            assert_same_files(&first, &project.files("other"));
            fs::remove_dir_all(project.path("other")).unwrap();
        };
        same("away/b -j 7 --cache cache", "(0 cached");
        same("../links --cache cache", "(219 cached");
        same(
            &format!("{} -j 3", project.path("links").display()),
            "(0 cached",
        );
    }
}

fn small_tree() -> Project {
    let declarations = "#include \"outer.glslh\"\n/*\n * TILE_SIZE = (1, 1, 1)\n */\n";
    Project::with(&[
        (
            "src/gain.glsl",
            &shader_with(
                declarations,
                "t_out[0] *= GAIN * ${STEP} * ${offset()} * ${SCALE};",
            ),
        ),
        ("src/clear.glsl", &shader("t_out[0] = 0.0;")),
        (
            "src/gain.yaml",
            "gain:\n  parameter_names_with_default_values: {STEP: 3.0}\n",
        ),
        ("src/outer.glslh", "#include \"inner.glslh\"\n"),
        ("inc/inner.glslh", "// One.\nconst float GAIN = 2.0;\n"),
        ("my.py", "def offset():\n    return 5.0\n"),
    ])
}

const BUILD: &str = "build src -I inc --prelude my.py --env SCALE=7.0";

/// Keeps the file's time, and with an edit of the same length its size too.
fn edit(project: &Project, path: &str, from: &str, to: &str) {
    let (text, time) = (
        project.read(path),
        project.path(path).metadata().unwrap().modified().unwrap(),
    );
    assert!(text.contains(from));
    project.write(path, text.replace(from, to));
    fs::File::open(project.path(path))
        .unwrap()
        .set_modified(time)
        .unwrap();
}

#[test]
fn after_each_kind_of_change_a_cached_build_equals_a_clean_one() {
    let project = small_tree();
    let mut last = Default::default();
    let mut check = |flags: &str| {
        project
            .spvkiln(&format!("{BUILD} {flags} -o out"))
            .succeeds();
        let _ = fs::remove_dir_all(project.path("clean"));
        project
            .spvkiln(&format!("{BUILD} {flags} -o clean --no-cache"))
            .succeeds();
        let now = project.files("out");
        assert_same_files(&now, &project.files("clean"));
        assert!(now != last, "the change reached no output");
        last = now;
    };
    check("");
    let edits = [
        ("src/gain.glsl", "*=", "+="),
        ("inc/inner.glslh", "2.0", "4.0"),
        ("inc/inner.glslh", "One", "Two"),
        ("src/gain.yaml", "3.0", "6.0"),
        ("my.py", "5.0", "9.0"),
        ("src/gain.glsl", "(1, 1, 1)", "(2, 1, 1)"),
        ("inc/inner.glslh", "4.0", "float(__LINE__)"),
        ("inc/inner.glslh", "Two.", "Two.\n// Three."),
    ];
    for (path, from, to) in edits {
        edit(&project, path, from, to);
        check("");
    }
    project.write(
        "src/inner.glslh",
        "// Shadows the other.\nconst float GAIN = 8.0;\n",
    );
    check("");
    fs::rename(
        project.path("src/clear.glsl"),
        project.path("src/wipe.glsl"),
    )
    .unwrap();
    check("");
    for flags in [
        "--env SCALE=1.5",
        "-O none",
        "-O size",
        "-O fast",
        "--target-env vulkan1.2",
        "--registry c",
        "--registry c --storage embed",
        "-g",
    ] {
        check(flags);
    }
    edit(&project, "src/inner.glslh", "other", "first");
    check("-g");
}

#[test]
fn an_edit_compiles_only_what_it_reaches_and_a_comment_compiles_nothing() {
    let project = small_tree();
    let build = |counts: &str| {
        drop(
            project
                .spvkiln(&format!("{BUILD} -o out"))
                .succeeds()
                .says(counts),
        )
    };
    let time = |path: &str| project.path(path).metadata().unwrap().modified().unwrap();
    build("(0 cached, 2 compiled)");
    let times = ["out/manifest.json", "out/spv/clear.spv"].map(time);
    build("(2 cached, 0 compiled)");
    assert_eq!(time("out/manifest.json"), times[0]);
    edit(
        &project,
        "inc/inner.glslh",
        "// One.",
        "/* Longer,\n   and on two lines. */",
    );
    build("(2 cached, 0 compiled)");
    edit(&project, "inc/inner.glslh", "2.0", "4.0");
    build("(1 cached, 1 compiled)");
    assert_eq!(time("out/spv/clear.spv"), times[1]);
}

#[test]
fn another_build_of_the_program_shares_no_cache_entry() {
    let project = small_tree();
    project.spvkiln(&format!("{BUILD} -o out")).succeeds();
    // Through a shell, so that no thread of this process holds the new program open while it starts.
    let script = format!("cp '{SPVKILN}' other && echo >> other && ./other {BUILD} -o out");
    run(project.command("sh").args(["-c", &script]))
        .succeeds()
        .says("(0 cached");
}

#[test]
fn a_damaged_entry_is_a_miss() {
    let project = small_tree();
    type Damage<'a> = &'a dyn Fn(Vec<u8>, &[u8]) -> Vec<u8>;
    let damages: [Damage; 4] = [
        &|_, _| Vec::new(),
        &|bytes, _| bytes[..bytes.len() / 2].to_vec(),
        &|bytes, _| {
            bytes
                .iter()
                .enumerate()
                .map(|(at, byte)| byte ^ u8::from(at == bytes.len() * 2 / 3))
                .collect()
        },
        &|_, another| another.to_vec(),
    ];
    project
        .spvkiln(&format!("{BUILD} -o clean --cache cache"))
        .succeeds();
    for damage in damages {
        let entries: Vec<_> = project.files("cache").into_iter().collect();
        for (index, (name, bytes)) in entries.iter().enumerate() {
            project.write(
                &format!("cache/{name}"),
                damage(bytes.clone(), &entries[(index + 1) % entries.len()].1),
            );
        }
        project
            .spvkiln(&format!("{BUILD} -o out --cache cache"))
            .succeeds()
            .says("(0 cached");
        assert_same_files(&project.files("clean"), &project.files("out"));
    }
}

#[test]
fn the_cache_stays_under_its_limit_and_removes_only_its_own_files() {
    let project = Project::new();
    project.copy("examples/kernels", "src");
    (0..256).for_each(|shard| project.write(&format!("cache/{shard:02x}/mine"), ""));
    project
        .spvkiln("build src -o out -O none -g --cache cache --cache-size 1")
        .succeeds();
    let (cache, size) = (
        project.files("cache"),
        |files: &std::collections::BTreeMap<_, Vec<u8>>| {
            files.values().map(Vec::len).sum::<usize>()
        },
    );
    assert!(size(&project.files("out/spv")) > 1 << 20 && (1..=1 << 20).contains(&size(&cache)));
    assert_eq!(
        cache.keys().filter(|name| name.ends_with("mine")).count(),
        256
    );
}
