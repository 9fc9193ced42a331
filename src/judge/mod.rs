//! Decides what runs have shown. `tester` gathers the facts about a variant, and the pure functions of `verdict` judge them.

pub mod baseline;
mod case;
pub mod compare;
pub mod coverage;
mod embedded;
mod examination;
pub mod finding;
mod guesses;
mod journal;
mod kept;
pub mod lines;
#[cfg(feature = "runner")]
pub mod measure;
mod miscompiled;
pub mod outline;
pub mod recall;
pub mod record;
mod side;
mod suspects;
pub mod tester;
pub mod thumbnail;
pub mod verdict;
