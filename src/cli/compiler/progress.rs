//! Shows how far a build has got.

use std::time::Duration;

use crate::build::context::Timeline;
use crate::support::terminal::Progress;

/// A timeline that draws a bar on a terminal, and prints a plain line now and then anywhere else.
pub fn timeline() -> Timeline {
    let progress = Progress::every(Duration::from_secs(2));
    Timeline::new(move |phase, done, total| progress.show(phase, done, total))
}
