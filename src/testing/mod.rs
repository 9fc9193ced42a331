//! What a test needs: inputs, cases, comparison and reports. A device is reached only through [`executor`].

pub mod builds;
pub mod cases;
pub mod check;
pub mod compare;
pub mod data;
pub mod device;
pub mod executor;
pub mod inputs;
pub mod job;
pub mod limits;
pub mod printf;
mod progress;
pub mod report;
mod runtime;
pub mod subject;
