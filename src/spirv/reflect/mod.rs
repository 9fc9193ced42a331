//! Reads a module's interface: entry points, bindings, block layouts and constants.

mod bindings;
mod clspv;
mod entry_points;
mod error;
mod interface;
mod layouts;
mod pointees;

pub use self::bindings::descriptor_type;
pub use self::clspv::{CLSPV_REFLECTION, types as opencl_types};
pub use self::error::ReflectError;
pub use self::layouts::packed_size_of;
pub use self::pointees::pointee_at;
use super::ir::Index;
use crate::manifest::Interface;

pub fn reflect(index: &Index) -> Result<Interface, ReflectError> {
    let mut interface = interface::with_variables(index, &|_| true)?;
    clspv::add_kernels(index, &mut interface)?;
    Ok(interface)
}
