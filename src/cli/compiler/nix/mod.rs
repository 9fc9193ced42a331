//! The builders of the Nix library's derivations.

mod builder;
mod part;

pub use self::builder::{INSIDE_NIX, run};
pub use self::part::Part;
