//! Notes where Vulkan lets devices differ. That is no fault, but it can explain why two of them disagree.

use super::log::Log;
use crate::simulator::machine::Event;
use crate::simulator::number::{FloatOp, IntegerOp, Operation};
use crate::testing::hazard::Hazard;

pub fn observe(log: &mut Log, event: &Event) {
    if let Event::Clamped = event {
        log.hazards.add(Hazard::NarrowTexel);
    }
    let &Event::Unusual { operation, .. } = event else {
        return;
    };
    log.hazards.add(match operation {
        Operation::Integer(IntegerOp::SRem | IntegerOp::SMod, _) => Hazard::NegativeRemainder,
        Operation::Integer(..) => return,
        Operation::ToInteger { .. } => Hazard::Conversion,
        Operation::Float(FloatOp::Round, _) => Hazard::RoundingTie,
        _ => Hazard::FloatDomain,
    });
}
