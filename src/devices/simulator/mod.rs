//! Runs SPIR-V with no driver, and gives the same results on every machine.
//!
//! A module is lowered to a [`program`] of scalar steps. The [`machine`] takes a whole workgroup through it in step
//! and reports what happens, and each of the [`observers`] looks for one kind of fault in those reports.

pub mod address;
mod device;
pub mod hazard;
pub mod machine;
pub mod number;
pub mod observers;
pub mod program;
mod simulation;
mod stages;
mod unsupported;

pub use self::device::{CASE_BUDGET, SUBGROUP_SIZES, Simulator};
pub use self::simulation::{Budget, Ran, Simulation, lower};
pub use self::stages::sample::Portion;
pub use self::unsupported::Unsupported;
