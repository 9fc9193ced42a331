//! Finds two accesses to one place, of which one writes, that nothing orders.

mod access;
mod history;
mod ordering;
mod path;
mod shadow;

use self::access::{Access, Manner};
use self::ordering::Ordering;
use self::shadow::{Page, Shadow, Witnesses};
use super::fault::{Cause, Race, Rivals};
use super::log::Log;
use crate::devices::simulator::hazard::Hazard;
use crate::devices::simulator::machine::{At, Event, Holder, Touch, Visitor};
use crate::devices::simulator::program::{Class, Program, Scope, Site};

pub struct Races {
    ordering: Ordering,
    /// For shared variables, and for resources.
    shadows: [Vec<Shadow>; 2],
    /// The width and the height of the dispatch, by which a workgroup is given one number.
    grid: [u32; 2],
    group: u32,
    exchanges: Vec<(Site, Site)>,
}

impl Races {
    pub fn new(program: &Program, grid: [u32; 2]) -> Self {
        Self {
            ordering: Ordering::new(program),
            shadows: Default::default(),
            grid,
            group: 0,
            exchanges: program.exchanges.clone(),
        }
    }

    /// Whether the synchronisation was too tangled to follow to the end.
    pub fn has_given_up(&self) -> bool {
        self.ordering.has_given_up()
    }

    #[inline]
    pub fn observe(&mut self, log: &mut Log, at: At, event: &Event) {
        match *event {
            Event::Touched(ref touch, visitors) => self.touch(log, at, touch, visitors),
            Event::Start {
                group: [x, y, z],
                follows_others,
            } => {
                let [width, height] = self.grid;
                self.group = z
                    .wrapping_mul(height)
                    .wrapping_add(y)
                    .wrapping_mul(width)
                    .wrapping_add(x);
                self.ordering.start_group(follows_others);
            }
            Event::Barrier {
                barrier, arrived, ..
            } => self.ordering.barrier(barrier, arrived),
            _ => {}
        }
    }

    fn touch(&mut self, log: &mut Log, at: At, touch: &Touch, visitors: &[Visitor]) {
        let (shadows, index) = match touch.holder {
            Holder::Shared(index) => (&mut self.shadows[0], index),
            Holder::Resource(index) => (&mut self.shadows[1], index),
            Holder::Nothing | Holder::PushConstants => return,
        };
        if shadows.len() <= index {
            shadows.resize_with(index + 1, Shadow::default);
        }
        if let Some(atomic) = touch.atomic.filter(|_| !touch.writes) {
            self.ordering
                .atomic_read(touch, atomic.semantics, at.lane as u16);
        }
        let manner = Manner {
            writes: touch.writes,
            is_atomic: touch.atomic.is_some(),
            is_collective: touch.is_collective,
            coherence: touch.coherence,
        };
        let mut races = Vec::new();
        for &visitor in visitors {
            let now = Access::new(self.ordering.now, self.group, at.site, visitor.lane, manner);
            let mut visit = Visit {
                ordering: &mut self.ordering,
                exchanges: &self.exchanges,
                touch,
                now,
                rival: None,
            };
            shadows[index].each(
                touch.offset + visitor.distance,
                touch.size,
                |page, place| visit.part(page, place),
            );
            if let Some(rival) = visit.rival {
                races.push((visitor, rival));
            }
        }
        for (Visitor { lane, distance }, (earlier, agrees)) in races {
            let position = touch.position.moved(distance as i64);
            self.report(
                log,
                At { lane, ..at },
                &Touch { position, ..*touch },
                &earlier,
                agrees,
            );
        }
        if let Some(atomic) = touch.atomic.filter(|_| touch.writes) {
            self.ordering
                .atomic_write(touch, atomic.semantics, atomic.update, at.lane as u16);
        }
    }

    #[cold]
    fn report(&self, log: &mut Log, at: At, touch: &Touch, earlier: &Access, agrees: bool) {
        let [width, height] = self.grid;
        let rivals = match touch.class {
            Class::Shared => Rivals::InSharedMemory,
            _ if self.ordering.is_of_earlier_group(earlier) => Rivals::OfTwoGroups,
            _ => Rivals::OfOneGroup,
        };
        let race = Race {
            rivals,
            agrees,
            name: touch.name,
            position: touch.position,
            writes: touch.writes,
            is_collective: touch.is_collective,
            earlier: At {
                site: earlier.site(),
                lane: earlier.lane.into(),
            },
            earlier_group: [
                earlier.group % width,
                earlier.group / width % height,
                earlier.group / width / height,
            ],
            earlier_writes: earlier.manner().writes,
            earlier_is_collective: earlier.manner().is_collective,
        };
        if !agrees {
            log.hazards.add(if rivals == Rivals::OfTwoGroups {
                Hazard::GroupRace
            } else {
                Hazard::Race
            });
        }
        log.report(Cause::Race(race), at, None);
    }
}

/// One access, as it meets what is remembered of each part that it covers.
struct Visit<'a> {
    ordering: &'a mut Ordering,
    exchanges: &'a [(Site, Site)],
    touch: &'a Touch<'a>,
    now: Access,
    /// An access that it races with, and whether all that they write is one value.
    rival: Option<(Access, bool)>,
}

impl Visit<'_> {
    #[inline(always)]
    fn races_with(&mut self, earlier: &Access) -> bool {
        let (class, now) = (self.touch.class, &self.now);
        if self.ordering.is_settled(earlier, class) {
            return false;
        }
        let (theirs, ours) = (earlier.manner(), now.manner());
        let are_atomic_to_each_other = theirs.is_atomic
            && ours.is_atomic
            && self.ordering.distance(earlier, now)
                <= theirs.coherence.scope.min(ours.coherence.scope);
        if are_atomic_to_each_other || self.ordering.is_before(earlier, now, class) {
            return false;
        }
        self.ordering.distance(earlier, now) != Scope::Subgroup
            || !self.exchanges.contains(&(earlier.site(), now.site()))
    }

    fn note(&mut self, earlier: Access, agrees: bool) {
        if self.rival.is_none_or(|(_, agreed)| agreed && !agrees) {
            self.rival = Some((earlier, agrees));
        }
    }

    #[inline(always)]
    fn meet(&mut self, witnesses: Option<&Witnesses>) {
        let Some(witnesses) = witnesses else {
            return;
        };
        for earlier in witnesses {
            if self.races_with(earlier) {
                self.note(*earlier, false);
            }
        }
    }

    #[inline]
    fn part(&mut self, page: &mut Page, place: usize) {
        let (write, writes) = (page.writes[place], self.touch.writes);
        let reads = page.reads.as_ref().map(|row| &row[place]);
        // An invocation that has read the place since then has been judged, and has what it read.
        let relies_on_others = !writes && self.touch.coherence.scope == Scope::Invocation;
        let has_read_it = reads.is_some_and(|[read, _]| {
            relies_on_others
                && read.time > write.time
                && self.ordering.distance(read, &self.now) == Scope::Invocation
        });
        let mut first_lane = self.now.lane;
        if !has_read_it && self.races_with(&write) {
            let is_of_one_group = !self.ordering.is_of_earlier_group(&write);
            let wrote_it_too =
                is_of_one_group && (write.first_lane..=write.lane).contains(&self.now.lane);
            let agrees = if writes {
                self.touch.is_unchanged
            } else {
                wrote_it_too
            };
            self.note(write, agrees);
            if agrees && is_of_one_group {
                first_lane = write.first_lane.min(first_lane);
            }
        }
        self.meet(page.atomic_writes.as_ref().map(|row| &row[place]));
        if !writes {
            return self.witness(&mut shadow::row(&mut page.reads)[place]);
        }
        self.meet(reads);
        if self.touch.atomic.is_some() {
            self.witness(&mut shadow::row(&mut page.atomic_writes)[place]);
        } else {
            page.writes[place] = self.now;
            page.writes[place].first_lane = first_lane;
        }
    }

    /// Of the two earlier accesses, keeps the one from further away, since fewer barriers order it.
    #[inline(always)]
    fn witness(&mut self, [latest, other]: &mut Witnesses) {
        let (class, now) = (self.touch.class, &self.now);
        let ordering = &mut *self.ordering;
        let is_better = ordering.is_settled(other, class)
            || (ordering.distance(latest, now) >= ordering.distance(other, now)
                && (latest.time == now.time || !ordering.is_before(latest, now, class)))
            || (other.time < now.time && ordering.is_before(other, now, class));
        if is_better
            && !ordering.is_settled(latest, class)
            && ordering.distance(latest, now) > Scope::Invocation
        {
            *other = *latest;
        }
        *latest = *now;
    }
}
