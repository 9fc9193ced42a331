//! Turns variant files into named variants with parameters.

mod entry;
mod file;
mod variants;

pub use self::entry::{BUILT_IN, Entry};
pub use self::file::{Holder, read_entries};
pub use self::variants::Variant;
pub use crate::yaml::Value;

pub type Parameters = std::collections::BTreeMap<String, Value>;
