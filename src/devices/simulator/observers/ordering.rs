//! Works out whether one access comes before another, from the barriers and atomic operations between them.
//!
//! Time stands still between barriers. A barrier orders a write only in the memory that it names, or that a memory
//! barrier before it has named. An atomic write after a release hands on all that its invocation has seen, to
//! whoever reads atomically after it, at any address.

use crate::devices::simulator::machine::Touch;
use crate::devices::simulator::program::{Among, Barrier, Site};

#[derive(Clone, Copy, Default)]
pub struct Access {
    /// Zero for none.
    pub time: u32,
    pub site: Site,
    pub lane: u16,
    pub writes: bool,
    pub is_atomic: bool,
    pub is_collective: bool,
}

/// What has happened before these times is ordered before whatever happens now.
#[derive(Clone, Copy, Default)]
struct Horizon {
    reads: u32,
    shared_writes: u32,
    resource_writes: u32,
}

struct Group {
    id: [u32; 3],
    start: u32,
    released: u32,
}

#[derive(Default)]
pub struct Ordering {
    now: u32,
    subgroup_size: u16,
    groups: Vec<Group>,
    follows_others: bool,
    workgroup: Horizon,
    subgroups: Vec<Horizon>,
    /// The latest memory barriers.
    fenced: Horizon,
    /// By lane, the times of its latest release and of its latest atomic read.
    released: Vec<u32>,
    acquired: Vec<u32>,
}

fn at<T: Clone + Default>(list: &mut Vec<T>, index: usize) -> &mut T {
    if list.len() <= index {
        list.resize(index + 1, T::default());
    }
    &mut list[index]
}

impl Ordering {
    pub fn new(subgroup_size: u32) -> Self {
        Self {
            subgroup_size: subgroup_size as u16,
            ..Self::default()
        }
    }

    fn tick(&mut self) -> u32 {
        self.now = self.now.saturating_add(1);
        self.now
    }

    pub fn start(&mut self, id: [u32; 3], follows_others: bool) {
        let start = self.tick();
        self.groups.push(Group {
            id,
            start,
            released: 0,
        });
        self.follows_others = follows_others;
        self.released.clear();
        self.acquired.clear();
    }

    pub fn barrier(&mut self, barrier: Barrier, arrived: &[u16]) {
        let now = self.tick();
        self.fenced.reads = now;
        if barrier.orders_shared {
            self.fenced.shared_writes = now;
        }
        if barrier.orders_resources {
            self.fenced.resource_writes = now;
        }
        match barrier.among {
            Some(Among::Workgroup) => self.workgroup = self.fenced,
            Some(Among::Subgroup) => {
                for lane in arrived {
                    *at(&mut self.subgroups, (lane / self.subgroup_size).into()) = self.fenced;
                }
            }
            None => {}
        }
    }

    pub fn access(&mut self, touch: &Touch, site: Site, lane: usize) -> Access {
        if touch.is_atomic && touch.writes {
            let fenced = self.fenced.shared_writes.max(self.fenced.resource_writes);
            let released = if touch.releases { self.tick() } else { fenced };
            *at(&mut self.released, lane) = released;
            self.groups
                .last_mut()
                .into_iter()
                .for_each(|group| group.released = group.released.max(released));
        } else if touch.is_atomic {
            *at(&mut self.acquired, lane) = self.now;
        }
        Access {
            time: self.now,
            site,
            lane: lane as u16,
            writes: touch.writes,
            is_atomic: touch.is_atomic,
            is_collective: touch.is_collective,
        }
    }

    fn group(&self, access: &Access) -> &Group {
        &self.groups[self
            .groups
            .partition_point(|group| group.start <= access.time)
            - 1]
    }

    pub fn group_of(&self, access: &Access) -> [u32; 3] {
        self.group(access).id
    }

    #[inline]
    pub fn is_of_earlier_group(&self, access: &Access) -> bool {
        self.groups
            .last()
            .is_some_and(|group| access.time < group.start)
    }

    pub fn share_a_subgroup(&self, a: &Access, b: &Access) -> bool {
        a.lane / self.subgroup_size == b.lane / self.subgroup_size && !self.is_of_earlier_group(a)
    }

    /// `later` is happening now.
    #[inline]
    pub fn is_before(&self, earlier: &Access, later: &Access, is_shared: bool) -> bool {
        if self.is_of_earlier_group(earlier) {
            let is_handed_on =
                || !self.acquired.is_empty() && earlier.time < self.group(earlier).released;
            return earlier.time == 0 || is_shared || self.follows_others || is_handed_on();
        }
        let is_behind = |horizon: &Horizon| {
            earlier.time
                < match (earlier.writes, is_shared) {
                    (false, _) => horizon.reads,
                    (true, true) => horizon.shared_writes,
                    (true, false) => horizon.resource_writes,
                }
        };
        let subgroup = || {
            self.subgroups
                .get(usize::from(later.lane / self.subgroup_size))
        };
        let time_of = |times: &[u32], access: &Access| {
            times.get(usize::from(access.lane)).copied().unwrap_or(0)
        };
        is_behind(&self.workgroup)
            || (earlier.lane, earlier.is_collective) == (later.lane, later.is_collective)
            || (self.share_a_subgroup(earlier, later) && subgroup().is_some_and(is_behind))
            || (earlier.time < time_of(&self.released, earlier)
                && earlier.time < time_of(&self.acquired, later))
    }
}
