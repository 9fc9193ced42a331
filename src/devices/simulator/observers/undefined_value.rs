//! Suspects what is read from a variable, or from shared memory, before anything has set it.

use super::fault::Cause;
use super::log::Log;
use crate::devices::simulator::machine::{At, Event, Mark};

pub fn observe(log: &mut Log, at: At, event: &Event) -> Option<Mark> {
    let &Event::UnsetRead(name) = event else {
        return None;
    };
    Some(log.suspect(Cause::Unset(name), at))
}
