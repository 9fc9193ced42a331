//! What runs jobs: the simulator, and Vulkan drivers on this machine or on another.

#[cfg(feature = "programs")]
pub mod name;
#[cfg(feature = "programs")]
pub mod simulator;

#[cfg(feature = "vulkan")]
pub mod agent;
#[cfg(feature = "vulkan")]
pub mod vulkan;

#[cfg(feature = "runner")]
pub mod remembering;
#[cfg(feature = "runner")]
pub mod remote;
