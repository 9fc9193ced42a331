//! Where jobs come from: the cases that a user gives, and guesses. Both make a [`scenario`], and [`trials`] runs one on
//! the simulator and keeps what was seen.

pub mod builds;
pub mod cases;
pub mod finding_kind;
pub mod guesses;
pub mod plan;
mod random;
#[cfg(feature = "compiler")]
pub mod recorded;
pub mod scenario;
pub mod stop;
pub mod subject;
pub mod trials;
