//! Shows how far a build has got.

use std::time::{Duration, Instant};

use crate::pipeline::Timeline;
use crate::terminal;

/// A timeline that draws a bar on a terminal, and prints a plain line now and then anywhere else.
pub fn timeline() -> Timeline {
    const WIDTH: usize = 30;
    let bar = terminal::is_interactive();
    let pause = Duration::from_millis(if bar { 80 } else { 2000 });
    let mut last = Instant::now();
    Timeline::new(move |phase, done, total| {
        if last.elapsed() < pause {
            return;
        }
        last = Instant::now();
        if bar {
            let filled = "=".repeat(WIDTH * done / total.max(done));
            terminal::status(&format!("{phase:>10} [{filled:WIDTH$}] {done}/{total}"));
        } else {
            terminal::say(&format!("{phase} {done}/{total}\n"));
        }
    })
}
