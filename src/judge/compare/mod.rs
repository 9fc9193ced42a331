//! Runs a variant on made-up inputs, and compares what it computes with a reference.

mod generated;
mod screen;
pub mod values;

pub use self::generated::Generated;
pub use self::screen::{Screen, Screening};
