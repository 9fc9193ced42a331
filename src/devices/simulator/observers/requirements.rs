//! Finds a derivative in part of a quad, a descriptor that invocations pick differently, and an output that is not set.

use super::fault::Cause;
use super::log::Log;
use crate::devices::simulator::machine::{At, Event};

pub fn observe(log: &mut Log, at: At, event: &Event) {
    let cause = match *event {
        Event::BrokenQuad { is_sample } => Cause::Derivative { is_sample },
        Event::MixedDescriptors(name, indexes) => Cause::NonUniformIndex(name, indexes),
        Event::Unwritten {
            name,
            missing,
            scalars,
        } => Cause::Unwritten {
            name,
            missing,
            scalars,
        },
        _ => return,
    };
    log.report(cause, at, None);
}
