//! Guesses what a host would send. One [`Generator`] makes the values, for the checker, for drivers and for comparisons.

pub mod constants;
mod data;
mod division;
mod flow;
mod generator;
mod guess;
mod roles;
mod search;
mod uniforms;
mod uses;
mod workgroup;

pub use self::data::{nudged, unknown_contents, varied, with_positive};
pub use self::generator::Generator;
pub use self::guess::Guess;
pub use self::search::Search;
