//! Reads the module that is to be optimised, and lifts each of its functions to a tree.

mod call_graph;
mod exits;
mod globals;
mod lift;
mod locals;
mod original;
mod prepared;
mod returns;
pub mod tree;

pub use self::globals::{Globals, holds_block};
pub use self::original::{Original, can_be_carried};
pub use self::prepared::Input;
