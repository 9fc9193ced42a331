//! The optimised functions: trees whose values are in SSA form.

mod constants;
mod pointers;
mod shapes;
mod tree;
mod types;
mod values;

pub use self::shapes::{Number, Shape};
pub use self::tree::*;
pub use self::values::{Content, Origin, Ssa};
