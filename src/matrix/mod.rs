//! Turns variant files into named variants with parameters.

mod entry;
mod variants;

pub use self::entry::{Entry, read_entries};
pub use self::variants::Variant;
pub use crate::yaml::Value;

pub type Parameters = std::collections::BTreeMap<String, Value>;
