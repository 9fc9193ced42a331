//! Finds the loop in which a workgroup spends its budget.

use super::fault::Cause;
use super::log::Log;
use crate::devices::simulator::machine::{At, Event};

pub fn observe(log: &mut Log, at: At, event: &Event) {
    if let &Event::Stuck { turns } = event {
        log.report(Cause::EndlessLoop { turns }, at, None);
    }
}
