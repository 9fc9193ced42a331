//! Where jobs come from: the cases that a user gives, and guesses.

pub mod builds;
pub mod cases;
pub mod inputs;
pub mod subject;
