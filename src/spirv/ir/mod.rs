//! The one representation of a module: typed instructions, functions and blocks, an index, and an editor.
//!
//! A module stays one flat array of words. Everything here is a view of it that borrows those words and is
//! indexed by ids, so reading allocates nothing for an instruction. A change is a copy through the [`Editor`].

mod annotations;
mod constants;
mod decode;
mod definitions;
mod editor;
mod emit;
mod fields;
mod functions;
mod index;
#[rustfmt::skip]
mod instruction_set;
mod integers;
mod section;
#[cfg(feature = "programs")]
mod vendor;

pub use self::editor::{Checkpoint, Editor};
pub use self::fields::PhiSource;
#[cfg(feature = "compiler")]
pub use self::functions::Function;
pub use self::functions::{Block, Functions};
pub use self::index::{Index, Slot};
pub use self::instruction_set::{
    AtomicUpdateOp, BinaryOp, Instruction, IntegerDotAddOp, IntegerDotOp, SubgroupArithmeticOp,
    UnaryOp,
};
#[cfg(feature = "compiler")]
pub use self::integers::Integer;
#[cfg(feature = "programs")]
pub use self::vendor::{Tensor, TensorOperation, Vendor};
