//! One walk over a function's tree inlines, promotes, folds and unrolls as it goes, and builds a tree in SSA form.
//!
//! Each of those steps feeds the others: an inlined argument is a constant, which settles a branch, which makes an
//! index constant. Only the walk can tell which variables need memory, so it starts again when it finds one.

mod branches;
mod calls;
mod demotions;
mod joins;
mod loops;
mod memory;
mod nodes;
mod originals;
mod restarts;
mod storage;
mod variables;
mod walker;

pub use self::restarts::{Walk, all_functions};
