//! Suspects a shift by the width of its type or more, and a bit field that ends past that width.

use super::fault::Cause;
use super::log::Log;
use crate::devices::simulator::hazard::Hazard;
use crate::devices::simulator::machine::{At, Event, Mark};
use crate::devices::simulator::number::Operation;

pub fn observe(log: &mut Log, at: At, event: &Event) -> Option<Mark> {
    let &Event::Unusual {
        operation: Operation::Integer(op, bits),
        operands: [_, offset, count],
        ..
    } = event
    else {
        return None;
    };
    let amount = match () {
        () if op.shifts() => offset,
        () if op.takes_field() => offset.saturating_add(count),
        () => return None,
    };
    log.hazards.add(Hazard::Shift);
    Some(log.suspect(Cause::OverlongShift { amount, bits }, at))
}
