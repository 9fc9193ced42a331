//! The lines that `spvkiln doctor` prints, from both programs.

use crate::support::diagnostic::{Result, printable};
use crate::support::terminal;

/// `state` is what was found, or else how to get it.
pub fn tell_of(thing: &str, state: Result<String, String>) -> Result<()> {
    let (verdict, words) = match state {
        Ok(found) => ("found", found),
        Err(advice) => ("missing", advice),
    };
    terminal::print(&format!("{verdict:<8}{thing:<15}{}\n", printable(&words)))
}
