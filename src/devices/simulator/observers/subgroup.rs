//! Suspects the value of a lane that the subgroup does not have, or that is not active.

use super::fault::Cause;
use super::log::Log;
use crate::devices::simulator::hazard::Hazard;
use crate::devices::simulator::machine::{At, Event, Mark};

pub fn observe(log: &mut Log, at: At, event: &Event) -> Option<Mark> {
    let &Event::AbsentLane(lane) = event else {
        return None;
    };
    log.hazards.add(Hazard::AbsentLane);
    Some(log.suspect(Cause::AbsentLane(lane), at))
}
