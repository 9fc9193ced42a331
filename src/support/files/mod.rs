//! Writes files whole or not at all, and never over an input.

mod contents;
mod inputs;
mod stamp;
mod whole;

pub use self::contents::Contents;
pub use self::inputs::{Inputs, Reserved, argument_file, real_path};
pub use self::stamp::{Stamp, wait_for_next_tick};
pub use self::whole::write_whole;
