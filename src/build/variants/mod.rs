//! Turns variant files into named variants with parameters.

mod axis;
mod combinations;
mod computed;
mod entry;
mod file;
mod reader;
mod setting;

pub use self::combinations::{Variant, label};
pub use self::entry::{BUILT_IN, Entry, entry_keys};
pub use self::file::{Holder, read_entries};
pub use self::setting::VariantSetting;
pub use crate::support::yaml::Value;

pub type Parameters = std::collections::BTreeMap<String, Value>;
