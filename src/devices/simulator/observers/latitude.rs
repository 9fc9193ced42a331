//! Notes where Vulkan lets devices differ. That is no fault, but it can explain why two of them disagree.

use super::log::Log;
use crate::devices::simulator::hazard::Hazard;
use crate::devices::simulator::machine::Event;
use crate::devices::simulator::number::{FloatOp, IntegerOp, Operation};

pub fn observe(log: &mut Log, event: &Event) {
    log.hazards.add(match *event {
        Event::UnsetOutput => Hazard::UnsetValue,
        Event::Clamped => Hazard::NarrowTexel,
        Event::MisalignedMatrix => Hazard::MisalignedMatrix,
        Event::Unusual { operation, .. } => match operation {
            Operation::Integer(IntegerOp::SRem | IntegerOp::SMod, _) => Hazard::NegativeRemainder,
            Operation::Integer(..) => return,
            Operation::ToInteger { .. } => Hazard::Conversion,
            Operation::Float(FloatOp::Round, _) => Hazard::RoundingTie,
            _ => Hazard::FloatDomain,
        },
        _ => return,
    });
}
