//! What any part may use, and which knows nothing of shaders.

pub mod diagnostic;
pub mod digest;
pub mod json;
pub mod limits;
pub mod spelling;
pub mod text;

#[cfg(feature = "jobs")]
pub mod environment;
#[cfg(feature = "jobs")]
pub mod workers;

#[cfg(feature = "programs")]
pub mod cache;
#[cfg(feature = "programs")]
pub mod files;
#[cfg(feature = "programs")]
pub mod globs;
#[cfg(feature = "programs")]
pub mod python;
#[cfg(feature = "programs")]
pub mod repository;
#[cfg(feature = "programs")]
pub mod source_file;
#[cfg(feature = "programs")]
pub mod table;
#[cfg(feature = "programs")]
pub mod terminal;
#[cfg(feature = "programs")]
pub mod yaml;
