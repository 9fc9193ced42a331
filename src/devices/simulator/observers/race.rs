//! Finds two accesses to one place, of which one writes, that nothing orders. Two writes of one value count too.

use super::fault::{Cause, Race};
use super::log::Log;
use super::ordering::{Access, Ordering};
use super::shadow::{History, Shadow};
use crate::devices::simulator::hazard::Hazard;
use crate::devices::simulator::machine::{At, Event, Holder, Touch};

/// Two million places, in about 100 MB.
const MOST_PAGES: usize = 1 << 15;

pub struct Races {
    ordering: Ordering,
    /// For shared variables, and for resources.
    shadows: [Vec<Shadow>; 2],
    room: usize,
}

impl Races {
    pub fn new(subgroup_size: u32) -> Self {
        Self {
            ordering: Ordering::new(subgroup_size),
            shadows: Default::default(),
            room: MOST_PAGES,
        }
    }

    #[inline]
    pub fn observe(&mut self, log: &mut Log, at: At, event: &Event) {
        match event {
            Event::Touched(touch) => self.touch(log, at, touch),
            &Event::Start {
                group,
                follows_others,
            } => self.ordering.start(group, follows_others),
            &Event::Barrier {
                barrier, arrived, ..
            } => self.ordering.barrier(barrier, arrived),
            _ => {}
        }
    }

    #[inline]
    fn touch(&mut self, log: &mut Log, at: At, touch: &Touch) {
        let (shadows, index, is_shared) = match touch.holder {
            Holder::Shared(index) => (&mut self.shadows[0], index, true),
            Holder::Resource(index) => (&mut self.shadows[1], index, false),
            Holder::Nothing | Holder::PushConstants => return,
        };
        if shadows.len() <= index {
            shadows.resize_with(index + 1, Shadow::default);
        }
        let (now, ordering) = (
            self.ordering.access(touch, at.site, at.lane),
            &self.ordering,
        );
        let is_open = |earlier: &Access| !ordering.is_before(earlier, &now, is_shared);
        let mut rival = None;
        shadows[index].each(
            touch.offset,
            touch.size,
            &mut self.room,
            |History { write, reads }| {
                let conflicts =
                    |earlier: &&Access| is_open(earlier) && !(earlier.is_atomic && now.is_atomic);
                let reads_that_count = if now.writes { &reads[..] } else { &[] };
                rival = rival.or([&*write]
                    .into_iter()
                    .chain(reads_that_count)
                    .find(conflicts)
                    .copied());
                if now.writes {
                    *write = now;
                    return;
                }
                // A read from further away is the better witness, since fewer barriers order it.
                if is_open(&reads[0])
                    && (!is_open(&reads[1]) || ordering.share_a_subgroup(&reads[1], &now))
                {
                    reads[1] = reads[0];
                }
                reads[0] = now;
            },
        );
        if let Some(earlier) = rival {
            self.report(log, at, touch, &earlier, is_shared);
        }
    }

    #[cold]
    fn report(&self, log: &mut Log, at: At, touch: &Touch, earlier: &Access, is_shared: bool) {
        let race = Race {
            name: touch.name,
            position: touch.position,
            writes: touch.writes,
            is_collective: touch.is_collective,
            earlier: At {
                site: earlier.site,
                lane: earlier.lane.into(),
            },
            earlier_group: self.ordering.group_of(earlier),
            earlier_writes: earlier.writes,
            earlier_is_collective: earlier.is_collective,
        };
        let cause = match () {
            () if is_shared => Cause::SharedRace(race),
            () if self.ordering.is_of_earlier_group(earlier) => Cause::GroupRace(race),
            () => Cause::ResourceRace(race),
        };
        log.hazards.add(Hazard::Race);
        log.report(cause, at, None);
    }
}
