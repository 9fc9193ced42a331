//! Writes a build's folder, and never replaces a file there that is not ours.

mod folder;
mod ownership;

pub use self::folder::{Output, Witness};
