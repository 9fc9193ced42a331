//! Results to standard output; progress, warnings and errors to standard error.

use std::io::{self, Write};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::diagnostic::{Diagnostic, Entrance, Failure, Result, render};

static ENTRANCE: OnceLock<Entrance> = OnceLock::new();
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

pub fn warn(warnings: &[Diagnostic]) {
    say(&render::warnings(
        warnings,
        *ENTRANCE.get_or_init(Entrance::default),
    ));
}

pub fn report(failure: &Failure) {
    say(&render::errors(
        failure,
        *ENTRANCE.get_or_init(Entrance::default),
    ));
}

/// Writes a result. A reader that has seen enough, as `head` has, is no error.
pub fn print(text: &str) -> Result<()> {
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
