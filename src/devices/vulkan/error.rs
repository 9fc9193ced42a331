//! Why a driver did not do what it was asked.

use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize, thiserror::Error)]
pub enum DriverError {
    #[error("{call} gave VK_{result}")]
    Call { call: String, result: String },
    /// How its worker ended.
    #[error("the driver {0}")]
    Died(String),
    #[error("cannot open the Vulkan loader: {}; install it, or put its folder on the library path (LD_LIBRARY_PATH)", .0.join("; "))]
    NoLoader(Vec<String>),
    #[error("the Vulkan loader found no driver")]
    NoDriver,
    #[error("--validate needs the Khronos validation layers, which are not installed")]
    NoLayers,
    #[error("the device has gone")]
    DeviceGone,
    #[error("no device is ready")]
    NotPrepared,
    #[error("the device has no compute queue")]
    NoComputeQueue,
    #[error("the device has no suitable memory")]
    NoMemory,
    #[error("the device has no timestamps")]
    NoTimestamps,
    #[error("the module is not valid")]
    InvalidModule,
    #[error("the entry point's name holds a NUL character")]
    EntryName,
}

/// Names the call that failed.
pub trait During<T> {
    fn during(self, call: &str) -> Result<T, DriverError>;
}

impl<T> During<T> for ash::prelude::VkResult<T> {
    fn during(self, call: &str) -> Result<T, DriverError> {
        self.map_err(|result| DriverError::Call {
            call: call.to_owned(),
            result: format!("{result:?}"),
        })
    }
}
