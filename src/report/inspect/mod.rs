//! Describes modules and builds, and the differences between two, for people to read.

mod builds;
mod changes;
mod instructions;
mod kernels;
pub mod module;

pub use self::builds::describe_build;
pub use self::changes::diff_builds;
pub use self::instructions::diff_modules;
pub use self::module::{as_variant, describe_variant, read_module};
