//! The limits that `docs/reference/limits.md` states.

use std::time::Duration;

/// The values of one resource in a case.
pub const CASE_VALUES: usize = 1 << 22;
/// One buffer or image.
pub const RESOURCE_BYTES: usize = 64 << 20;
/// All the resources of one run.
pub const RUN_BYTES: usize = 256 << 20;
/// The descriptors of one array.
pub const DESCRIPTORS: u32 = 1 << 16;
/// What the Python of one expression may hold.
pub const EXPRESSION_MEMORY: usize = 3 << 30;
pub const WORKER_MEMORY: u64 = 4 << 30;
/// Loading a driver and making a logical device.
pub const START_TIME: Duration = Duration::from_secs(120);
/// Of each texel of a multisampled image.
pub const SAMPLES: u32 = 4;
