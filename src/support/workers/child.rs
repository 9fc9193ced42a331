//! One worker's process: how it starts, its pipes, its time limit, and how it ended.

use std::ffi::OsString;
use std::fmt;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::{frame, process, serve};

/// How to start a worker.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// One that leads to the worker, such as `ssh`. With none, the worker is a copy of this program.
    pub program: Option<OsString>,
    /// A line that the worker prints first. Whatever comes before it is not the worker's, and is passed over.
    pub greeting: Option<&'static str>,
    pub arguments: Vec<OsString>,
    /// Added to the parent's environment.
    pub environment: Vec<(OsString, OsString)>,
}

impl Launch {
    /// `command` is the first argument, which makes the program a worker.
    pub fn of(command: &str) -> Self {
        let arguments = process::linker_arguments()
            .into_iter()
            .chain([command.into()])
            .collect();
        Self {
            arguments,
            ..Self::default()
        }
    }
}

/// Why a job got no answer. The next job gets a new process.
#[derive(Clone, Debug)]
pub enum Death {
    TimedOut(Duration),
    OutOfMemory,
    /// How the process ended, and the last that it printed.
    Crashed(String),
    NotStarted(String),
    /// The worker ended itself, with these last words.
    GaveUp(String),
}

/// Completes a sentence whose subject is the work, such as "the compiler".
impl fmt::Display for Death {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::TimedOut(limit) => {
                write!(f, "ran past the time limit of {} s", limit.as_secs_f64())
            }
            Self::OutOfMemory => write!(f, "went over the memory limit"),
            Self::Crashed(how) => write!(f, "crashed ({how})"),
            Self::GaveUp(words) => write!(f, "gave up ({words})"),
            Self::NotStarted(why) => write!(f, "could not be started ({why})"),
        }
    }
}

type Sender = Box<dyn FnMut(Vec<u8>) -> io::Result<()> + Send>;

pub struct Process {
    child: Child,
    send: Sender,
    replies: Receiver<Vec<u8>>,
    last_words: Receiver<String>,
}

fn command(launch: &Launch) -> io::Result<Command> {
    let mut command = match &launch.program {
        Some(program) => Command::new(program),
        None => Command::new(process::own_executable()?),
    };
    #[cfg(unix)]
    if let (None, Some(name)) = (&launch.program, std::env::args_os().next()) {
        std::os::unix::process::CommandExt::arg0(&mut command, name);
    }
    command
        .args(&launch.arguments)
        .envs(launch.environment.iter().cloned());
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    Ok(command)
}

/// Writes from another thread, so that a link which has stalled meets the time limit too.
fn in_background(mut pipe: impl Write + Send + 'static) -> io::Result<Sender> {
    let (sender, requests) = mpsc::channel::<Vec<u8>>();
    thread::Builder::new().spawn(move || {
        requests
            .iter()
            .try_for_each(|request| pipe.write_all(&request))
    })?;
    Ok(Box::new(move |request| {
        sender.send(request).map_err(io::Error::other)
    }))
}

impl Process {
    pub fn start(launch: &Launch) -> io::Result<Self> {
        let mut child = command(launch)?.spawn()?;
        let (Some(mut stdin), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three streams are piped")
        };
        let ((sender, replies), (speaker, last_words)) = (mpsc::channel(), mpsc::channel());
        let process = Self {
            child,
            send: match launch.program {
                Some(_) => in_background(stdin)?,
                None => Box::new(move |request| stdin.write_all(&request)),
            },
            replies,
            last_words,
        };
        let greeting = launch.greeting;
        thread::Builder::new().spawn(move || {
            let mut stdout = BufReader::with_capacity(1 << 16, stdout);
            if let Some(greeting) = greeting {
                stdout
                    .by_ref()
                    .split(b'\n')
                    .map_while(Result::ok)
                    .find(|line| line.ends_with(greeting.as_bytes()));
            }
            while frame::read(&mut stdout).is_ok_and(|reply| sender.send(reply).is_ok()) {}
        })?;
        thread::Builder::new().spawn(move || speaker.send(last_line(stderr)))?;
        Ok(process)
    }

    /// Gives the process back with its reply, if it has lived. A time-out is said to be that of `limit`.
    pub fn exchange(
        mut self,
        request: Vec<u8>,
        limit: Duration,
        wait: Duration,
    ) -> Result<(Self, Vec<u8>), Death> {
        if (self.send)(request).is_err() {
            return Err(self.cause_of_death(limit));
        }
        match self.replies.recv_timeout(wait) {
            Ok(reply) => Ok((self, reply)),
            Err(RecvTimeoutError::Timeout) => Err(Death::TimedOut(limit)),
            Err(RecvTimeoutError::Disconnected) => Err(self.cause_of_death(limit)),
        }
    }

    fn cause_of_death(mut self, limit: Duration) -> Death {
        // Something that it has started, such as a shared connection of ssh, may keep the stream open.
        const PATIENCE: Duration = Duration::from_secs(10);
        // A program that only relays may be waiting for the end of its input.
        self.send = Box::new(|_| Ok(()));
        let status = self.child.wait();
        let last_words = self.last_words.recv_timeout(PATIENCE).unwrap_or_default();
        match status {
            Ok(status) if status.code() == Some(serve::OUT_OF_MEMORY) => Death::OutOfMemory,
            Ok(status) if status.code() == Some(serve::OUT_OF_TIME) => Death::TimedOut(limit),
            Ok(status) if status.code() == Some(serve::GAVE_UP) => Death::GaveUp(last_words),
            Ok(status) if last_words.is_empty() => Death::Crashed(status.to_string()),
            Ok(status) => Death::Crashed(format!("{status}; {last_words}")),
            Err(error) => Death::Crashed(error.to_string()),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Either fails only when the process has already gone.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Drains `stream`, and returns its last line that says something.
fn last_line(mut stream: impl Read) -> String {
    const KEPT: usize = 2048;
    let (mut tail, mut buffer) = (Vec::new(), [0; KEPT]);
    while let Ok(read @ 1..) = stream.read(&mut buffer) {
        tail.drain(..tail.len().saturating_sub(KEPT));
        tail.extend(&buffer[..read]);
    }
    let text = String::from_utf8_lossy(&tail);
    let mut lines = text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with("note:"));
    lines.next_back().unwrap_or_default().to_owned()
}
