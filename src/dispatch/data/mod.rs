//! Bytes and the numbers in them: scalar types, image formats, and where each value of a resource lies.

mod contents;
mod format;
mod scalar;
mod shape;

pub use self::contents::{Change, Contents, changes};
pub use self::format::Format;
pub use self::scalar::{Number, Scalar};
pub use self::shape::{Field, Shape};
