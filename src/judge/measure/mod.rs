//! What a variant costs on a device: its time, and what the driver's compiler makes of it.

pub mod bounds;
mod candidate;
pub mod costs;
mod series;
mod statistics;
pub mod timings;

pub use self::candidate::{Candidate, label};
