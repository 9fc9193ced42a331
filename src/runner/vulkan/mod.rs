//! Runs jobs on a Vulkan device. Only workers come here, so a driver's crash ends nothing else.
//!
//! Every `unsafe` block is a Vulkan call, sound for the same reasons: its structures borrow what they
//! point at, its handles belong to a live instance or device, and one thread makes all the calls.

#![allow(unsafe_code)]

mod context;
mod describe;
mod execute;
mod features;
mod graphics;
mod instance;
mod literal_sampler;
mod pipeline;
mod resources;

pub use self::instance::{Instance, Setup};

/// Names the call that failed.
trait During<T> {
    fn during(self, call: &str) -> Result<T, String>;
}

impl<T> During<T> for ash::prelude::VkResult<T> {
    fn during(self, call: &str) -> Result<T, String> {
        self.map_err(|error| format!("{call} gave VK_{error:?}"))
    }
}
