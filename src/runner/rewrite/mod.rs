//! Reads what a module does, and makes the altered copies that comparisons need.

mod checks;
pub mod debug_printf;
mod editor;
pub mod hazard;
pub mod tame;
pub mod twin;
pub mod usage;
mod word_buffer;
