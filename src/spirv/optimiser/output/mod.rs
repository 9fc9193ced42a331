//! Writes the optimised functions as a module.

mod functions;
mod globals;
mod layout;
mod names;
mod phi_order;

pub use self::functions::write_module;
