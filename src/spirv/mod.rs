//! All that knows SPIR-V: its words, its one representation, and what is read from a module or done to it.

pub mod analysis;
pub mod binary;
pub mod builder;
pub mod ir;
pub mod needs;
#[cfg(feature = "compiler")]
pub mod optimiser;
pub mod passes;
pub mod reflect;
#[cfg(feature = "compiler")]
pub mod rules;
#[cfg(all(test, feature = "compiler"))]
pub mod samples;
pub mod specialised;
