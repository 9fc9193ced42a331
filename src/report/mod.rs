//! The results of a run, and the forms in which they are written, one to a file.

pub mod artifacts;
pub mod causes;
mod finding;
mod gap;
mod image;
#[cfg(feature = "compiler")]
pub mod inspect;
pub mod json;
pub mod junit;
pub mod page;
pub mod printouts;
mod record;
pub mod sarif;
#[cfg(test)]
mod snapshot_tests;
pub mod summary;

pub use self::finding::{Finding, FindingKind, Place, Severity, add_finding};
pub use self::gap::Gap;
pub use self::image::Image;
pub use self::record::{
    CaseResult, Comparison, Printout, Record, Report, Status, Step, Time, Verdict,
};
