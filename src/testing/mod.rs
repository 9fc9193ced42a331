//! What a test needs: inputs, cases, comparison and reports. A device is reached only through [`executor`].

// All that an agent needs.
pub mod data;
pub mod device;
pub mod job;
pub mod limits;
pub mod printf;

#[cfg(feature = "programs")]
pub mod builds;
#[cfg(feature = "programs")]
pub mod cases;
#[cfg(feature = "programs")]
pub mod compare;
#[cfg(feature = "programs")]
pub mod executor;
#[cfg(feature = "programs")]
pub mod hazard;
#[cfg(feature = "programs")]
pub mod inputs;
#[cfg(feature = "programs")]
pub mod inspector;
#[cfg(feature = "programs")]
pub mod machine;
#[cfg(feature = "programs")]
pub mod progress;
#[cfg(feature = "programs")]
pub mod report;
#[cfg(feature = "programs")]
pub mod runtime;
#[cfg(feature = "programs")]
pub mod subject;
#[cfg(feature = "programs")]
pub mod tester;
