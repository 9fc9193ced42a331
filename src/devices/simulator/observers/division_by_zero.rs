//! Finds an integer division that has no result. It is undefined even if nothing uses that result.

use super::fault::Cause;
use super::log::Log;
use crate::devices::simulator::hazard::Hazard;
use crate::devices::simulator::machine::{At, Event};
use crate::devices::simulator::number::{IntegerOp, Operation};

pub fn observe(log: &mut Log, at: At, event: &Event) {
    if let &Event::Unusual {
        operation: Operation::Integer(op, _),
        operands: [_, divisor, _],
        is_inherited,
        ..
    } = event
        && op.divides()
        && (divisor == 0 || op == IntegerOp::SDiv)
    {
        log.hazards.add(Hazard::DivisionByZero);
        let overflows = divisor != 0;
        // An undefined operand is a fault of its own.
        if !is_inherited {
            log.report(Cause::DivisionByZero { overflows }, at, None);
        }
    }
}
