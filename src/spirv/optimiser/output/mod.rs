//! Writes the optimised functions as a module.

mod functions;
mod globals;
mod layout;
mod names;

pub use self::functions::write_module;
