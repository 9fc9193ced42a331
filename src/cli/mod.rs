//! Every command of every program. Not part of the library's interface.

#[cfg(feature = "compiler")]
pub mod compiler;
#[cfg(feature = "programs")]
mod message_flags;
#[cfg(feature = "programs")]
pub mod runner;

#[cfg(feature = "vulkan")]
pub use crate::devices::agent;
