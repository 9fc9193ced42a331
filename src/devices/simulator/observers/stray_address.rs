//! Notes an access through a buffer address that misses its buffer. Robust access does not cover those.

use super::log::Log;
use crate::devices::simulator::hazard::Hazard;
use crate::devices::simulator::machine::{Event, Holder};

pub fn observe(log: &mut Log, event: &Event, addressed: &[usize]) {
    let is_stray = match *event {
        Event::Outside {
            holder: Holder::Resource(index),
            ..
        } => addressed.contains(&index),
        Event::Outside {
            holder: Holder::Nothing,
            ..
        } => true,
        _ => false,
    };
    if is_stray {
        log.hazards.add(Hazard::StrayAddress);
    }
}
