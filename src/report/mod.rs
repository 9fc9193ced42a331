//! The forms in which results are shown, one to a file.

pub mod artifacts;
pub mod causes;
#[cfg(feature = "compiler")]
pub mod inspect;
pub mod json;
pub mod junit;
pub mod lcov;
pub mod page;
pub mod printouts;
mod results;
pub mod sarif;
#[cfg(test)]
mod snapshot_tests;
pub mod summary;

pub use self::results::{Report, Time};
