//! The resources that a variant runs with, and the values that are made up for them.

mod addresses;
pub mod constants;
pub mod fills;
mod partner;
pub mod plan;
mod planner;
pub mod random;
mod runtime_resources;
mod stage_io;
mod unsupported;

pub use self::unsupported::Unsupported;
