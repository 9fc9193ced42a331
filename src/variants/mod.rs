//! Turns variant files into named variants with parameters.

mod combinations;
mod entry;
mod file;

pub use self::combinations::Variant;
pub use self::entry::{BUILT_IN, Entry};
pub use self::file::{Holder, read_entries};
pub use crate::yaml::Value;

pub type Parameters = std::collections::BTreeMap<String, Value>;
