//! Runs jobs on a Vulkan device. Only workers call the driver, so a driver's crash ends nothing else.
//!
//! Every `unsafe` block is a Vulkan call, sound for the same reasons: its structures borrow what they
//! point at, its handles belong to a live instance or device, and one thread makes all the calls.

#![allow(unsafe_code)]

mod connection;
mod context;
mod describe;
mod drivers;
mod error;
mod execute;
mod features;
mod formats;
mod graphics;
mod instance;
#[cfg(feature = "runner")]
mod mesa;
mod pipeline;
#[cfg(feature = "runner")]
mod profile_file;
mod properties;
mod resources;
mod sampler;
mod statistics;
mod timing;
mod violations;
mod worker;

pub use self::connection::{Connection, all_devices};
pub use self::drivers::{DriverSet, WORKER_FLAG, sources};
#[cfg(feature = "runner")]
pub use self::mesa::Gpu;
#[cfg(feature = "runner")]
pub use self::profile_file::profile_file;
pub use self::worker::serve;
