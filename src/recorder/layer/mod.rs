//! The Vulkan layer. `build/layer.rs` makes a shared library of it, which `spvkiln` carries.
//!
//! It follows the objects and the commands that a dispatch depends on. Around a dispatch that is worth keeping, it adds
//! commands that copy the resources to memory of its own, and reads that once the device has come so far.
//!
//! Every function here that takes a pointer relies on the application to call Vulkan validly.

#![allow(unsafe_code, unsafe_op_in_unsafe_fn)]

mod capture;
mod commands;
mod descriptors;
mod device;
mod hooks;
mod loader;
mod objects;
mod pipelines;
mod raw;
mod resolve;
mod staging;
mod state;
mod submission;
mod traits;

pub use self::loader::{Negotiation, negotiate};
