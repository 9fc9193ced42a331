//! Results to standard output; progress, warnings and errors to standard error.

use std::io::{self, Write};
use std::sync::{Mutex, OnceLock};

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
pub fn show_progress(phase: &'static str, done: usize, total: usize) -> bool {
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
