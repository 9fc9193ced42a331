//! A device on another machine, through a real sshd.

use super::{DOUBLE, assert_result, built, example, spvkiln};
use crate::board::Board;
use crate::project::{Project, Run, run, shader};

const AGENTS: &str = "a home/.cache/spvkiln/agents";

fn on(board: &Board, project: &Project, arguments: &str) -> Run {
    run(spvkiln(project, arguments).env("PATH", board.path()))
}

#[test]
fn the_examples_pass_and_a_cut_connection_fails_one_variant() {
    let (board, project) = (Board::start(), example());
    let test = "test out --cases src --device ssh:board --json report.json";
    on(&board, &project, test)
        .succeeds()
        .says("sending")
        .says("219 passed");
    assert_eq!(project.json("report.json")["device"]["host"], "ssh:board");

    board.cut_after(2);
    let cut = on(&board, &project, &format!("{test} --filter scale_* -j 1"));
    let cut = cut.fails_with(&["the connection to ssh:board was lost", " 1 failed"]);
    assert!(!cut.stderr.contains("sending"), "{}", cut.stderr);
    let report = project.json("report.json");
    assert_eq!(
        report["results"].as_array().unwrap().last().unwrap()["status"],
        "passed"
    );
}

#[test]
fn a_wrong_result_there_fails_here_and_times_and_profiles_come_back() {
    let (board, project) = (Board::start(), built(&[("it's $(a) `b`.glsl", DOUBLE)]));
    let case = |product: u32| {
        let text = format!(
            "- {{name: doubles, variants: '*', push: {{count: 1, factor: 2}}, inputs: {{t_in: [3]}}, expect: {{t_out: [{product}]}}}}"
        );
        project.write("c.test.yaml", text);
    };
    let test = "test out --cases c.test.yaml --device ssh:board#llvmpipe --json report.json";
    case(7);
    on(&board, &project, test).exits(1);
    assert_result(&project, "it's $(a) `b`", "failed", "7");
    case(6);
    on(
        &board,
        &project,
        &format!("{test} --against-device simulator"),
    )
    .succeeds();
    on(
        &board,
        &project,
        "bench out --cases c.test.yaml --device ssh:board --rounds 7",
    )
    .succeeds()
    .says("doubles");
    on(&board, &project, "devices --device ssh:board")
        .succeeds()
        .says("llvmpipe");
    on(
        &board,
        &project,
        "devices --device ssh:board --save-profile board.json",
    )
    .succeeds();
    project
        .spvkiln("build src -o out --profile board.json")
        .succeeds();
    on(&board, &project, "test out --device ssh:board#discrete")
        .fails_with(&["on ssh:board", "llvmpipe"]);
}

#[test]
fn a_damaged_agent_is_sent_again_and_a_machine_that_is_away_is_an_error() {
    let (mut board, project) = (
        Board::start(),
        built(&[("k.glsl", &shader("t_out[0] = 1;"))]),
    );
    let test = "test out --device ssh:board";
    on(&board, &project, test).succeeds();
    let agents = Vec::from_iter(board.files.files(AGENTS).into_keys());
    assert_eq!(agents.len(), 1);
    board
        .files
        .shell(&format!(
            "cd '{AGENTS}'; rm *; echo exit 3 >{}; chmod +x *",
            agents[0]
        ))
        .succeeds();
    on(&board, &project, test).succeeds().says("sending");

    project.write("junk", [0x7f, b'E', b'L', b'F', 0]);
    on(&board, &project, &format!("{test} --agent junk")).fails_with(&["the agent on ssh:board"]);
    board.stop();
    on(&board, &project, test).fails_with(&["cannot use ssh:board"]);
}

#[test]
fn a_name_that_a_shell_or_ssh_would_read_is_refused_before_anything_runs() {
    let project = built(&[("k.glsl", &shader(""))]);
    for program in ["ssh", "adb"] {
        project.script(&format!("bin/{program}"), ": >ran");
    }
    for name in [
        "ssh:-oOption=1",
        "ssh:a;b",
        "ssh:$(a)",
        "adb:`a`",
        "adb:-L",
        "ssh:",
        "ssh:a#",
    ] {
        let mut test = spvkiln(&project, &format!("test out --device {name}"));
        run(test.env("PATH", project.path("bin"))).exits(2);
    }
    assert!(!project.path("ran").exists());
}
