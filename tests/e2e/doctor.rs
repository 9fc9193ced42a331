//! `spvkiln doctor`.

use crate::project::{Project, SPVKILN, run};

#[track_caller]
fn assert_states(output: &str, states: &[(&str, &str)]) {
    for (verdict, thing) in states {
        assert!(
            output.contains(&format!("{verdict:<8}{thing} ")),
            "{thing} is not {verdict} in:\n{output}"
        );
    }
}

#[test]
fn it_tells_what_is_there_from_what_is_not() {
    let project = Project::with(&[("file", "")]);
    project.script("bin/dxc", "");
    let all = run(project
        .command(SPVKILN)
        .arg("doctor")
        .env("PATH", project.path("bin")))
    .succeeds()
    .says("--compiler dxc=");
    assert_states(
        &all.stdout,
        &["cache", "dxc", "lavapipe", "layers", "GPU compilers"].map(|thing| ("found", thing)),
    );
    assert_states(&all.stdout, &[("missing", "slangc"), ("missing", "ssh")]);

    let mut bare = project.command(SPVKILN);
    bare.arg("doctor")
        .env("XDG_CACHE_HOME", project.path("file"))
        .env("SPVKILN_LAVAPIPE", project.path("bin"))
        .env("SPVKILN_MESA", project.path("bin"));
    let bare = run(&mut bare).succeeds().says("is not a lavapipe folder");
    assert_states(
        &bare.stdout,
        &["cache", "lavapipe", "layers", "GPU compilers"].map(|thing| ("missing", thing)),
    );

    let alone = project
        .shell(&format!("cp {SPVKILN:?} alone; ./alone doctor"))
        .succeeds();
    assert_states(
        &alone.stdout,
        &[("found", "compiler"), ("missing", "runner")],
    );
}
