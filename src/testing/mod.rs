//! What a test needs: inputs, cases, comparison and reports. A device is reached only through [`executor`].

pub mod builds;
pub mod cases;
pub mod compare;
pub mod data;
pub mod device;
pub mod executor;
pub mod hazard;
pub mod inputs;
pub mod inspector;
pub mod job;
pub mod limits;
pub mod printf;
pub mod progress;
pub mod report;
pub mod runtime;
pub mod subject;
pub mod tester;
