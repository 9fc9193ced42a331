//! Writes files and folders: whole or not at all, never over an input, and never over a file that is not ours.

mod contents;
mod file;
mod folder;
mod inputs;
mod ownership;

pub use self::contents::Contents;
pub use self::file::{report_path, write_whole};
pub use self::folder::Output;
pub use self::inputs::{Inputs, Reserved, argument_file, real_path};
