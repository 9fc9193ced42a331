//! Finds an index outside an array, a buffer or an image. A write is a fault at once, and a read is suspect.

use super::fault::{Cause, Miss};
use super::log::Log;
use crate::devices::simulator::hazard::Hazard;
use crate::devices::simulator::machine::{At, Event, Holder, Mark, Position};
use crate::dispatch::job::{Job, Resource};

/// From this element on, a device's arithmetic of 32 bits may wrap round into the buffer.
const FAR: i64 = 1 << 24;

/// What it means to access a resource outside its size.
#[derive(Clone, Copy, PartialEq)]
pub enum Bounds {
    /// The size was made up, and the host's resource may well go on.
    Guessed,
    Exact,
    /// Robust access defines it.
    Robust,
}

impl Bounds {
    pub fn of(job: &Job) -> Vec<Self> {
        let of_resource = |(index, resource): (usize, &Resource)| {
            let is_robust = if resource.picture().is_some() {
                job.robustness.images
            } else {
                job.robustness.buffers
            };
            match is_robust && job.addresses.iter().all(|link| link.target != index) {
                true => Self::Robust,
                false if resource.is_exact => Self::Exact,
                false => Self::Guessed,
            }
        };
        job.resources.iter().enumerate().map(of_resource).collect()
    }
}

pub fn observe(
    log: &mut Log,
    at: At,
    event: &Event,
    bounds: &[Bounds],
    is_strict: bool,
) -> Option<Mark> {
    match *event {
        Event::BadIndex {
            name,
            index,
            length,
            is_scratch,
        } => {
            log.hazards.add(Hazard::IndexOutOfRange);
            let cause = Cause::FixedIndex {
                name,
                index,
                length,
                is_scratch,
            };
            if is_strict {
                log.report(cause, at, None);
            }
            Some(log.suspect(cause, at))
        }
        Event::Outside {
            name,
            holder,
            position,
            writes,
        } => {
            let (least, is_buffer) = match position {
                Position::Byte(at) => (at, true),
                Position::Element(at, [stride, ..]) => (at.div_euclid(stride.into()), true),
                Position::Texel(place) => (place.into_iter().min().unwrap_or(0).into(), false),
                Position::Level(level) => (level.into(), false),
            };
            if is_buffer {
                let is_near = (0..FAR).contains(&least);
                log.hazards.add(if is_near {
                    Hazard::PastBuffer
                } else {
                    Hazard::OutOfBounds
                });
            }
            let miss = Miss {
                name,
                position,
                writes,
            };
            let cause = match holder {
                Holder::Nothing => return None,
                Holder::Resource(index) if bounds[index] == Bounds::Robust => return None,
                _ if least < 0 => Cause::BeforeResource(miss),
                Holder::Resource(index) if bounds[index] == Bounds::Guessed => return None,
                Holder::Resource(_) => Cause::PastResource(miss),
                Holder::PushConstants | Holder::Shared(_) => {
                    log.hazards.add(Hazard::IndexOutOfRange);
                    Cause::PastResource(miss)
                }
            };
            if writes {
                log.report(cause, at, None);
                return None;
            }
            // Without robust access, such a read can stall a device.
            if is_buffer
                && matches!(holder, Holder::Resource(index) if bounds[index] == Bounds::Exact)
            {
                log.report(Cause::IdleRead(miss), at, None);
            }
            Some(log.suspect(cause, at))
        }
        _ => None,
    }
}
