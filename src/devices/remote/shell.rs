//! The commands that another machine is given. They are fixed text, with a digest and some numbers put in: no name
//! or path of the user's is ever part of one.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::devices::agent::protocol::{AGENT_FLAG, GREETING, VERSION};
use crate::devices::name::Machine;
use crate::support::diagnostic::Diagnostic;
use crate::support::digest::Digest;
use crate::support::workers::Launch;

/// Sets `d` to the folder of agents. On Android, programs can be run from that one place alone.
const FOLDER: &str =
    r#"d=/data/local/tmp; [ -w $d ] || d=${XDG_CACHE_HOME:-$HOME/.cache}; d=$d/spvkiln/agents"#;
/// Starts the line that answers [`describe`].
const MARK: &str = "spvkiln-machine";

/// Long enough to type a password.
const TO_ANSWER: Duration = Duration::from_secs(120);
const TO_SEND: Duration = Duration::from_secs(900);

/// `script` holds nothing that a login shell of any family reads inside single quotes.
fn launch(machine: &Machine, script: &str) -> Launch {
    let line = format!("sh -c '{FOLDER}; {script}'");
    let (program, options) = match machine {
        Machine::Ssh(host) => ("ssh", vec!["-T", "-e", "none", "--", host]),
        Machine::Adb(serial) => {
            let chosen = serial.iter().flat_map(|serial| ["-s", serial]);
            ("adb", chosen.chain(["shell", "-T", "-e", "none"]).collect())
        }
    };
    Launch {
        program: Some(program.into()),
        arguments: options
            .into_iter()
            .chain([line.as_str()])
            .map(Into::into)
            .collect(),
        ..Launch::default()
    }
}

pub fn agent(machine: &Machine, digest: Digest) -> Launch {
    Launch {
        greeting: Some(GREETING),
        ..launch(
            machine,
            &format!(r#"exec "$d/{digest}" {AGENT_FLAG} {VERSION}"#),
        )
    }
}

pub struct Description {
    /// As `uname` says, but `Android` and `musl` for those kinds of Linux.
    pub system: String,
    pub processor: String,
    /// The names of the agents that it has kept.
    pub agents: Vec<String>,
}

pub fn describe(machine: &Machine) -> Result<Description, Diagnostic> {
    let script = format!(
        r#"s=$(uname -s); ldd --version 2>&1 | grep -q musl && s=musl; [ -d /system/bin ] && s=Android; echo; echo {MARK} $s $(uname -m) $(ls "$d" 2>/dev/null)"#
    );
    let printed = run(machine, &script, Stdio::null(), TO_ANSWER)?;
    let line = printed
        .lines()
        .find_map(|line| line.strip_prefix(MARK))
        .unwrap_or_default();
    let mut words = line.split_whitespace().map(str::to_owned);
    match words.next().zip(words.next()) {
        Some((system, processor)) => Ok(Description {
            system,
            processor,
            agents: words.collect(),
        }),
        None => Err(Diagnostic::new(format!(
            "{machine} did not say what it is; it needs a POSIX shell and `uname`"
        ))),
    }
}

/// The file gets its name only when all of it is there.
pub fn send(machine: &Machine, file: &Path, digest: Digest) -> Result<(), Diagnostic> {
    let opened = File::open(file).and_then(|file| Ok((file.metadata()?.len(), file)));
    let (size, file) = opened.map_err(|error| Diagnostic::io("read", file, &error))?;
    let script = format!(
        r#"mkdir -p "$d" && cd "$d" || exit; cat >.part$$ && [ $(wc -c <.part$$) -eq {size} ] && chmod 700 .part$$ && mv -f .part$$ {digest} && exit; rm -f .part$$; echo the agent could not be stored >&2; exit 1"#
    );
    run(machine, &script, file.into(), TO_SEND).map(drop)
}

/// Gives what it printed. Files take that, since a connection that ssh keeps for later would hold a pipe open.
fn run(
    machine: &Machine,
    script: &str,
    input: Stdio,
    limit: Duration,
) -> Result<String, Diagnostic> {
    let Launch {
        program, arguments, ..
    } = launch(machine, script);
    let program = program.unwrap_or_default();
    let start = || -> io::Result<_> {
        let (mut output, mut errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let mut command = Command::new(&program);
        let mut child = command
            .args(arguments)
            .stdin(input)
            .stdout(output.try_clone()?)
            .stderr(errors.try_clone()?)
            .spawn()?;
        let began = Instant::now();
        while child.try_wait()?.is_none() && began.elapsed() < limit {
            std::thread::sleep(Duration::from_millis(10));
        }
        let status = child.try_wait()?;
        child.kill().and_then(|()| child.wait())?;
        Ok((status, text_of(&mut output)?, text_of(&mut errors)?))
    };
    let unreached = Diagnostic::new(format!("cannot use {machine}"));
    match start().map_err(|error| Diagnostic::io("run", Path::new(&program), &error))? {
        (Some(status), output, _) if status.success() => Ok(output),
        (Some(status), _, errors) if errors.trim().is_empty() => {
            Err(unreached.note(status.to_string()))
        }
        (Some(_), _, errors) => Err(errors
            .trim()
            .lines()
            .fold(unreached, |error, line| error.note(line.trim()))),
        (None, ..) => {
            Err(unreached.note(format!("it gave no answer within {} s", limit.as_secs())))
        }
    }
}

fn text_of(file: &mut File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
