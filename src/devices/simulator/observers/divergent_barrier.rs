//! Finds a barrier that only some invocations of a workgroup reach. One that has returned is missed too.

use super::fault::Cause;
use super::log::Log;
use crate::devices::simulator::hazard::Hazard;
use crate::devices::simulator::machine::{At, Event};
use crate::devices::simulator::program::Scope;

pub fn observe(log: &mut Log, at: At, event: &Event) {
    if let &Event::Barrier {
        barrier,
        arrived,
        invocations,
    } = event
        && barrier.among == Some(Scope::Workgroup)
        && arrived.len() < invocations
    {
        let leading = arrived
            .iter()
            .zip(0..)
            .take_while(|&(&lane, index)| lane == index);
        let cause = Cause::DivergentBarrier {
            arrived: arrived.len(),
            invocations,
            absent: leading.count(),
        };
        log.hazards.add(Hazard::DivergentBarrier);
        log.report(cause, at, None);
    }
}
