//! Keeps the time, and works out whether one access comes before another.

use super::access::Access;
use super::history::{Flag, History, Node, Operation};
use super::path::{Query, Searcher};
use crate::devices::simulator::machine::Touch;
use crate::devices::simulator::program::{
    Barrier, Class, Classes, Program, Scope, Semantics, Update,
};

#[derive(Default)]
pub struct Ordering {
    pub now: u32,
    /// A power of two.
    subgroup_size: u16,
    is_older_model: bool,
    has_incoherent_shared: bool,
    group_start: u32,
    /// For each class of memory, a time before which all accesses are known to be ordered. It saves most searches.
    settled: [u32; 3],
    /// The same for reads alone, which any control barrier orders in GLSL's older model.
    settled_reads: u32,
    histories: [History; 3],
    searcher: Searcher,
}

impl Ordering {
    pub fn new(program: &Program) -> Self {
        Self {
            subgroup_size: program.subgroup_size as u16,
            is_older_model: !program.has_vulkan_memory_model,
            has_incoherent_shared: program.has_incoherent_shared,
            settled: [1; 3],
            ..Self::default()
        }
    }

    pub fn has_given_up(&self) -> bool {
        self.searcher.has_given_up()
    }

    fn tick(&mut self) -> [u32; 2] {
        self.now = self.now.saturating_add(1);
        [self.now, self.group_start]
    }

    pub fn start_group(&mut self, follows_others: bool) {
        self.group_start = self.tick()[0];
        if follows_others {
            self.settled = [self.now; 3];
        }
        self.settle_shared();
        for history in &mut self.histories {
            history.start_group();
        }
    }

    fn settle_shared(&mut self) {
        self.settled[Class::Shared as usize] = self.now;
        self.histories[Class::Shared as usize].clear();
    }

    /// A barrier that some invocations miss is a fault of its own, and counts for them too.
    pub fn barrier(&mut self, Barrier { among, semantics }: Barrier, arrived: &[u16]) {
        let (when, size) = (self.tick(), self.subgroup_size);
        let is_whole = among == Some(Scope::Workgroup);
        if is_whole && self.is_older_model {
            self.settled_reads = self.now;
        }
        for class in Class::ALL {
            let applies = semantics.classes.has(class);
            let is_both =
                semantics.acquires && semantics.releases && semantics.scope >= Scope::Workgroup;
            if class == Class::Shared
                && applies
                && is_whole
                && is_both
                && !self.has_incoherent_shared
            {
                self.settle_shared();
                continue;
            }
            let history = &mut self.histories[class as usize];
            let (scope, classes) = (semantics.scope, semantics.classes);
            // What has been made available can travel on through the fences of another class.
            let may_link = applies || !(self.is_older_model || history.is_empty());
            let add = |history: &mut History, is_wanted: bool, operation: Operation| {
                if may_link && is_wanted {
                    history.extend(arrived, size, when, operation);
                }
            };
            add(
                history,
                applies && semantics.makes_available,
                Operation::MakeAvailable(scope, classes),
            );
            add(
                history,
                semantics.releases,
                Operation::Release(scope, classes),
            );
            if history.has_news && is_whole {
                history.extend(arrived, size, when, Operation::Wait(0..0));
                history.has_news = false;
            } else if history.has_news && among.is_some() {
                for subgroup in arrived.chunk_by(|a, b| a / size == b / size) {
                    history.extend(subgroup, size, when, Operation::Wait(0..0));
                }
            }
            add(
                history,
                semantics.acquires,
                Operation::Acquire(scope, classes),
            );
            add(
                history,
                applies && semantics.makes_visible,
                Operation::MakeVisible(scope, classes),
            );
        }
    }

    fn flag(touch: &Touch, semantics: Semantics, is_ordering: bool) -> Flag {
        Flag {
            scope: semantics.scope,
            class: touch.class,
            orders: Classes(semantics.classes.0.map(|has| has && is_ordering)),
        }
    }

    /// This comes before the read itself is judged.
    pub fn atomic_read(&mut self, touch: &Touch, semantics: Semantics, lane: u16) {
        let atomic = Self::flag(touch, semantics, semantics.acquires);
        for class in Class::ALL {
            let write = self.histories[class as usize]
                .writes
                .get(&(touch.holder, touch.offset));
            let read = write.map(|&write| Operation::Read { write, atomic });
            let visible = (atomic.orders.has(class) && semantics.makes_visible)
                .then_some(Operation::MakeVisible(semantics.scope, semantics.classes));
            for operation in read.into_iter().chain(visible) {
                let when = self.tick();
                self.histories[class as usize].extend(&[lane], self.subgroup_size, when, operation);
            }
        }
    }

    /// This comes after the write itself has been judged.
    pub fn atomic_write(&mut self, touch: &Touch, semantics: Semantics, update: Update, lane: u16) {
        let place = (touch.holder, touch.offset);
        let atomic = Self::flag(touch, semantics, semantics.releases);
        for class in Class::ALL {
            if !atomic.orders.has(class) && self.histories[class as usize].is_empty() {
                continue;
            }
            let when @ [time, group_start] = self.tick();
            let history = &mut self.histories[class as usize];
            if atomic.orders.has(class) && semantics.makes_available {
                history.extend(
                    &[lane],
                    self.subgroup_size,
                    when,
                    Operation::MakeAvailable(semantics.scope, semantics.classes),
                );
            }
            let older = history
                .writes
                .remove(&place)
                .filter(|_| update != Update::Store);
            let previous = history.latest(lane);
            let own = (atomic.orders.has(class) || previous.is_some()).then(|| {
                history.add(Node {
                    time,
                    group_start,
                    lanes: lane..lane + 1,
                    previous,
                    operation: Operation::Write { older, atomic },
                })
            });
            history
                .writes
                .extend(own.or(older).map(|write| (place, write)));
        }
    }

    #[inline]
    pub fn is_of_earlier_group(&self, access: &Access) -> bool {
        access.time < self.group_start
    }

    /// The narrowest scope that holds an earlier access and the present one.
    #[inline]
    pub fn distance(&self, earlier: &Access, now: &Access) -> Scope {
        if self.is_of_earlier_group(earlier) {
            Scope::Device
        } else if earlier.lane == now.lane
            && earlier.manner().is_collective == now.manner().is_collective
        {
            Scope::Invocation
        } else if earlier.lane ^ now.lane < self.subgroup_size {
            Scope::Subgroup
        } else {
            Scope::Workgroup
        }
    }

    /// Whether it is ordered before whatever happens from now on, in any invocation.
    #[inline]
    pub fn is_settled(&self, access: &Access, class: Class) -> bool {
        access.time < self.settled[class as usize]
            || (access.time < self.settled_reads
                && !access.manner().writes
                && !self.is_of_earlier_group(access))
    }

    #[inline]
    pub fn is_before(&mut self, earlier: &Access, now: &Access, class: Class) -> bool {
        self.is_settled(earlier, class)
            || self.distance(earlier, now) == Scope::Invocation
            || self.has_path(earlier, now, class)
    }

    fn has_path(&mut self, earlier: &Access, now: &Access, class: Class) -> bool {
        let history = &self.histories[class as usize];
        if self.is_of_earlier_group(earlier) && !history.has_reads {
            return false;
        }
        let query = Query {
            history,
            class,
            earlier,
            now,
            group_start: self.group_start,
            subgroup_size: self.subgroup_size,
            is_older_model: self.is_older_model,
        };
        !earlier.manner().coherence.is_private
            && !now.manner().coherence.is_private
            && self.searcher.is_ordered(&query)
    }
}
