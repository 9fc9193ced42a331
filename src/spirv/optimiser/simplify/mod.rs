//! Adds instructions to a function, or finds a value that already does their job.

mod composites;
mod emitter;
mod floats;
mod fold;

pub use self::emitter::{Emitter, MemoryVersion, Reading};
