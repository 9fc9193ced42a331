//! Reads YAML into a tree that remembers positions, tags and duplicate keys, all of which `serde_yaml` hides.

mod continuation;
mod fault;
mod node;
pub mod pyyaml;
mod reader;
mod tabs;
mod value;

pub use self::fault::Fault;
pub use self::node::{Content, Node};
pub use self::reader::parse;
pub use self::value::Value;
