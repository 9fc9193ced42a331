//! Reads a module's interface: entry points, bindings, block layouts and constants.

mod bindings;
mod clspv;
mod entry_points;
mod error;
mod interface;
mod layouts;

pub use self::bindings::descriptor_type;
pub use self::clspv::{CLSPV_REFLECTION, types as opencl_types};
pub use self::error::ReflectError;
use super::ir::Index;
use crate::manifest::Interface;

pub fn reflect(index: &Index) -> Result<Interface, ReflectError> {
    let mut interface = interface::with_variables(index, &|_| true)?;
    clspv::add_kernels(index, &mut interface)?;
    Ok(interface)
}
