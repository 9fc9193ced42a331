//! Results to standard output; progress, warnings and errors to standard error.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::diagnostic::{Diagnostic, Result};

const ERASE_LINE: &str = "\r\x1b[K";
static STATUS_SHOWN: AtomicBool = AtomicBool::new(false);

/// Writes whole lines to standard error. If that fails, there is nowhere left to say so.
pub fn say(text: &str) {
    let erase = if STATUS_SHOWN.swap(false, Ordering::Relaxed) { ERASE_LINE } else { "" };
    let _ = write!(io::stderr().lock(), "{erase}{text}");
}

pub fn warn(warnings: &[Diagnostic]) {
    say(&warnings.iter().map(|warning| warning.render("warning") + "\n").collect::<String>());
}

/// Writes a result. A reader that has seen enough, as `head` has, is no error.
pub fn print(text: &str) -> Result<()> {
    say("");
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Diagnostic::new(format!("cannot write the result: {error}")).into())
        }
        _ => Ok(()),
    }
}

/// Whether standard error is a terminal that can rewrite a line.
pub fn is_interactive() -> bool {
    io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
}

/// Shows a line that the next text replaces. Only for an interactive terminal.
pub fn status(line: &str) {
    say(line);
    STATUS_SHOWN.store(true, Ordering::Relaxed);
}
