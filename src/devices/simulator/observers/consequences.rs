//! Reports a suspect value once it matters. Many shaders load or compute one and never use it.

use super::fault::Cause;
use super::log::Log;
use crate::devices::simulator::machine::{At, Event, Tier, Use};

pub fn observe(log: &mut Log, at: At, event: &Event) {
    match *event {
        Event::Start { group, .. } => log.start(group),
        Event::Used(mark, how) => {
            let (cause, origin) = log.behind(mark);
            // What was read out of range may still pick from a table, and the result be thrown away.
            if how == Use::Index && cause.is_out_of_range() {
                return;
            }
            if mark.tier() == Tier::Faint && how != Use::Output {
                return;
            }
            let is_its_own_write =
                how == Use::Destination && matches!(cause, Cause::FixedIndex { .. });
            log.report(cause, origin, (!is_its_own_write).then_some((how, at.site)));
        }
        _ => {}
    }
}
