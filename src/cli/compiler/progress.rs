//! Shows how far a build has got.

use std::time::{Duration, Instant};

use crate::build::context::Timeline;
use crate::support::terminal;

/// A timeline that draws a bar on a terminal, and prints a plain line now and then anywhere else.
pub fn timeline() -> Timeline {
    const PAUSE: Duration = Duration::from_secs(2);
    let mut last_line = Instant::now();
    Timeline::new(move |phase, done, total| {
        if !terminal::show_progress(phase, done, total) && last_line.elapsed() >= PAUSE {
            last_line = Instant::now();
            terminal::say(&format!("{phase} {done}/{total}\n"));
        }
    })
}
