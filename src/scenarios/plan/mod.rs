//! The resources that a variant runs with, before any has values.

mod addresses;
pub mod constants;
mod layout;
mod obstacle;
mod partner;
mod planner;
mod runtime_resources;
mod stage_io;

pub use self::layout::{Part, Plan};
pub use self::obstacle::Obstacle;
pub use self::planner::{Wishes, name_of_slot};
