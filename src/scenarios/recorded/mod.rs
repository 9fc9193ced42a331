//! Turns what the layer has seen into a folder of case files.

mod choice;
mod draft;
mod folder;
mod members;
mod modules;
mod relocation;
mod tolerance;

pub use self::folder::{Recording, SAVED_MODULES};
