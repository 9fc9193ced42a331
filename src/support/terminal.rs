//! Results to standard output; progress, warnings and errors to standard error.

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::diagnostic::message::{self, Message, MessageFormat};
use super::diagnostic::{Diagnostic, Entrance, Failure, Result, render};

static ENTRANCE: OnceLock<Entrance> = OnceLock::new();
static FORMAT: OnceLock<MessageFormat> = OnceLock::new();
/// The messages so far, for the format that is one document.
static COLLECTED: Mutex<Vec<Message>> = Mutex::new(Vec::new());
static KEEPS_WARNINGS_BACK: AtomicBool = AtomicBool::new(false);
/// The bar that is on show.
static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// Chooses the terms of all advice from here on. The first choice stands.
pub fn advise_for(entrance: Entrance) {
    ENTRANCE.get_or_init(|| entrance);
}

/// Writes whole lines to standard error, in place of the bar. If that fails, there is nowhere left to say so.
pub fn say(text: &str) {
    let mut bar = BAR.lock().expect("nothing panics under this lock");
    bar.take().inspect(|bar| bar.finish_and_clear());
    let _ = anstream::stderr().write_all(text.as_bytes());
}

/// Chooses the form of all messages from here on. The first choice stands.
pub fn use_format(format: MessageFormat) {
    FORMAT.get_or_init(|| format);
}

/// For a step whose warnings a later step gives.
pub fn keep_warnings_back() {
    KEEPS_WARNINGS_BACK.store(true, Ordering::Relaxed);
}

fn format() -> MessageFormat {
    FORMAT.get().copied().unwrap_or(MessageFormat::Human)
}

fn entrance() -> Entrance {
    *ENTRANCE.get_or_init(Entrance::default)
}

pub fn warn(warnings: &[Diagnostic]) {
    if !KEEPS_WARNINGS_BACK.load(Ordering::Relaxed) {
        say(&render::warnings(warnings, entrance()));
        for warning in warnings {
            announce(warning, None, false);
        }
    }
}

pub fn report(failure: &Failure) {
    say(&render::errors(failure, entrance()));
    for error in &failure.0 {
        announce(error, None, true);
    }
}

pub fn show_finding(finding: &Diagnostic, kind: &str, is_error: bool) {
    say(&render::finding(finding, kind, is_error));
    announce(finding, Some(kind), is_error);
}

/// Gives a message to the program that reads standard output, if a format for one was chosen.
pub fn announce(diagnostic: &Diagnostic, kind: Option<&str>, is_error: bool) {
    let message = || Message::new(diagnostic, kind, is_error, entrance());
    let text = match format() {
        MessageFormat::Human => return,
        MessageFormat::Json => message().json(),
        MessageFormat::Github => message().github(),
        MessageFormat::Gitlab => {
            return COLLECTED
                .lock()
                .expect("nothing panics under this lock")
                .push(message());
        }
    };
    if let Err(failure) = write_out(&text) {
        say(&render::errors(&failure, entrance()));
    }
}

/// Ends a program: reports its failure, and writes the messages that were collected.
pub fn finish(result: Result<ExitCode>) -> ExitCode {
    let status = result.unwrap_or_else(|failure| {
        report(&failure);
        ExitCode::FAILURE
    });
    if format() == MessageFormat::Gitlab
        && let Err(failure) = write_out(&message::gitlab(
            &COLLECTED.lock().expect("nothing panics under this lock"),
        ))
    {
        say(&render::errors(&failure, entrance()));
        return ExitCode::FAILURE;
    }
    status
}

/// Writes a result. Where standard output is for messages, it goes to standard error.
pub fn print(text: &str) -> Result<()> {
    if format() == MessageFormat::Human {
        return write_out(text);
    }
    say(text);
    Ok(())
}

/// A reader that has seen enough, as `head` has, is no error.
fn write_out(text: &str) -> Result<()> {
    say("");
    let mut stdout = io::stdout().lock();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Diagnostic::new(format!("cannot write the result: {error}")).into())
        }
        _ => Ok(()),
    }
}

/// Shows a bar until the next text. Says whether standard error is a terminal that can show one.
fn show_bar(phase: &'static str, done: usize, total: usize) -> bool {
    let mut bar = BAR.lock().expect("nothing panics under this lock");
    let bar = bar.get_or_insert_with(|| {
        let style = ProgressStyle::with_template("{prefix:>10} [{bar:30}] {pos}/{len}")
            .expect("the template is well formed");
        ProgressBar::no_length().with_style(style.progress_chars("= "))
    });
    bar.update(|state| {
        state.set_len(total as u64);
        state.set_pos(done as u64);
    });
    bar.set_prefix(phase);
    !bar.is_hidden()
}

/// Draws a bar on a terminal, and prints a plain line now and then anywhere else, such as in the log of a CI job.
pub struct Progress {
    pause: Duration,
    last_line: Mutex<Instant>,
}

impl Progress {
    /// For work on devices and on the simulator, which can take an hour.
    pub fn of_run() -> Self {
        Self::every(Duration::from_secs(15))
    }

    pub fn every(pause: Duration) -> Self {
        Self {
            pause,
            last_line: Mutex::new(Instant::now()),
        }
    }

    pub fn show(&self, phase: &'static str, done: usize, total: usize) {
        if !show_bar(phase, done, total) && self.is_line_due(Instant::now()) {
            say(&format!("{phase} {done}/{total}\n"));
        }
    }

    fn is_line_due(&self, now: Instant) -> bool {
        let mut last_line = self
            .last_line
            .lock()
            .expect("nothing panics under this lock");
        let is_due = now.duration_since(*last_line) >= self.pause;
        if is_due {
            *last_line = now;
        }
        is_due
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_gets_a_line_only_after_each_pause() {
        let start = Instant::now();
        let progress = Progress {
            pause: Duration::from_secs(15),
            last_line: Mutex::new(start),
        };
        let due = [14, 16, 30, 31]
            .map(|seconds| progress.is_line_due(start + Duration::from_secs(seconds)));
        assert_eq!(due, [false, true, false, true]);
    }
}
