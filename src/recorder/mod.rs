//! Records the dispatches of an application. Not part of the library's interface.
//!
//! [`launch`] starts the application with the Vulkan [`layer`], which writes what it sees to a [`spool`].

pub(crate) mod launch;
pub mod layer;
pub(crate) mod spool;
