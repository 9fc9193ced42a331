//! What can be worked out about a module without changing it.

mod control_flow;
mod dominators;
#[cfg(feature = "compiler")]
pub mod image_values;
#[cfg(feature = "programs")]
pub mod influences;
mod lists;
mod loops;
mod resource_usage;
mod uses;

pub use self::control_flow::ControlFlow;
pub use self::loops::Loops;
pub use self::resource_usage::ResourceUsage;
pub use self::uses::{Uses, reached_from};
