//! SPIR-V as words, walked with rspirv's grammar, so that an instruction newer than the grammar survives.

mod block_layout;
mod capabilities;
mod clspv;
mod constants;
mod declare;
pub mod grammar;
mod index;
mod module;
mod needs;
mod reflect;
mod small_types;
pub mod vulkan_table;

pub use self::block_layout::BlockLayout;
pub use self::capabilities::first_use;
pub use self::clspv::without_clspv_reflection;
pub use self::declare::declare_missing;
pub use self::index::Index;
pub use self::module::{Instruction, Module, ParseError, encode, encode_string};
pub use self::needs::{add_feature, needs};
pub use self::reflect::reflect;
