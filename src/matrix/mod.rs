//! Turns variant files into named variants with parameters.

mod entry;
mod scalar;
mod value;
mod variants;
mod yaml;

pub use self::entry::{Entry, read_entries};
pub use self::value::{Parameters, Value};
pub use self::variants::Variant;
