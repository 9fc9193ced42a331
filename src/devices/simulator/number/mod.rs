//! The values that a register holds, and the operations on them. No result depends on the host.
//!
//! A register has 64 bits. An integer lies in the low bits with zeroes above it, a boolean is an integer of one
//! bit, and a float of any width is held as the `f64` of the same value.

mod float;
mod functions;
mod integers;
mod kernel;
mod operation;
mod primitive;

pub use self::float::{Direction, Float, Minifloat};
pub use self::functions::FloatOp;
pub use self::integers::IntegerOp;
pub use self::kernel::Kernel;
pub use self::operation::{Bounded, Operation, Relation, fits_integer};
pub use self::primitive::{Primitive, mask, signed};
