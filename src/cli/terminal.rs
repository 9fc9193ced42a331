//! Results to standard output; progress, warnings and errors to standard error.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::diagnostic::{Diagnostic, Result};
use crate::pipeline::Timeline;

const ERASE_LINE: &str = "\r\x1b[K";
static BAR_SHOWN: AtomicBool = AtomicBool::new(false);

/// Writes whole lines to standard error. If that fails, there is nowhere left to say so.
pub fn say(text: &str) {
    let erase = if BAR_SHOWN.swap(false, Ordering::Relaxed) { ERASE_LINE } else { "" };
    let _ = write!(io::stderr().lock(), "{erase}{text}");
}

pub fn warn(warnings: &[Diagnostic]) {
    say(&warnings.iter().map(|warning| warning.render("warning") + "\n").collect::<String>());
}

/// Writes a result. A reader that has seen enough, as `head` has, is no error.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Diagnostic::new(format!("cannot write the result: {error}")).into())
        }
        _ => Ok(()),
    }
}

/// A timeline that draws a bar on a terminal, and prints a plain line now and then anywhere else.
pub fn progress() -> Timeline {
    const WIDTH: usize = 30;
    let bar = io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb");
    let pause = Duration::from_millis(if bar { 80 } else { 2000 });
    let mut last = Instant::now();
    Timeline::new(move |phase, done, total| {
        if last.elapsed() < pause {
            return;
        }
        last = Instant::now();
        if bar {
            say(&format!(
                "{phase:>10} [{:WIDTH$}] {done}/{total}",
                "=".repeat(WIDTH * done / total.max(done))
            ));
            BAR_SHOWN.store(true, Ordering::Relaxed);
        } else {
            say(&format!("{phase} {done}/{total}\n"));
        }
    })
}
