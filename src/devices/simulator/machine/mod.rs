//! Runs a [`Program`](super::program::Program) for a whole workgroup in step, and says what happens. It judges nothing.

mod access;
mod arithmetic;
mod control;
mod event;
mod images;
mod lanes;
mod matrices;
mod memory;
mod registers;
mod requirements;
mod sampling;
mod state;
mod subgroups;
mod texels;
mod variables;

pub use self::control::{Meter, Spent};
pub use self::event::{
    At, Event, Holder, Mark, Observer, Position, Tier, Touch, Unobserved, Use, Visitor,
};
pub use self::memory::{Memory, resource_at};
pub use self::registers::{RegisterFile, Registers};
pub use self::state::Machine;
pub use self::texels::{read_texel, write_texel};
