//! What a device is asked to do and what it answers, as plain data, and the trait that a device implements.

pub mod data;
pub mod device;
pub mod job;
pub mod limits;
pub mod printf;

#[cfg(feature = "programs")]
pub mod executor;
#[cfg(feature = "programs")]
pub mod runtime;
