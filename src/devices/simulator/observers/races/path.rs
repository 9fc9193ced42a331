//! Searches a [`History`] backwards for what orders an earlier access before the present one.
//!
//! By Vulkan's memory model, that takes a chain of releases and acquires whose scopes hold both of their ends. A write
//! must also have been made available, and for a read visible, in a scope that holds both invocations. Either may
//! happen in stages, with a nearer invocation passing it on to a wider scope. Each stretch between two such
//! stages may be ordered for any class of memory that both its ends name.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::access::Access;
use super::history::{History, Node, NodeId, Operation};
use crate::devices::simulator::program::{Class, Classes, Scope};

/// Invocations of one subgroup.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Party {
    group_start: u32,
    lanes: Range<u16>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Phase {
    /// All that is passed happens before the present access. It holds the widest scope of the acquires that were
    /// passed: for atomics of each class, and last for control barriers.
    Ordered([Scope; 4]),
    /// An acquire is looking for a release of at least this scope, before an atomic of this class or a barrier.
    Seeking(Scope, Option<Class>),
}

const NO_ACQUIRE: Phase = Phase::Ordered([Scope::Invocation; 4]);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Position {
    node: NodeId,
    party: Party,
    phase: Phase,
    /// The class of memory that the releases and acquires of this stretch must name.
    via: Class,
    /// The widest scope from which the present access sees what is available.
    sees: Scope,
    /// The scope in which the earlier access has yet to be made available.
    needs: Scope,
}

/// The question, and what holds for the whole run.
pub struct Query<'a> {
    pub history: &'a History,
    pub class: Class,
    pub earlier: &'a Access,
    pub now: &'a Access,
    pub group_start: u32,
    pub subgroup_size: u16,
    /// Whether the module has GLSL's older model. A control barrier then acquires whatever a fence has released
    /// before it, and passes that on, as the usual idioms of GLSL expect.
    pub is_older_model: bool,
}

/// The memory of a search, which the next one uses again.
#[derive(Default)]
pub struct Searcher {
    pending: Vec<Position>,
    seen: FxHashSet<Position>,
    /// The control barriers that have been entered, each from a subgroup and with what decides where that leads.
    entered: FxHashSet<(u32, u16, Class, [Scope; 4])>,
    /// Of all searches.
    steps: u64,
}

/// After so many steps in one run, no more is searched.
const MOST_STEPS: u64 = 1 << 26;

impl Searcher {
    pub fn has_given_up(&self) -> bool {
        self.steps > MOST_STEPS
    }

    pub fn is_ordered(&mut self, query: &Query) -> bool {
        let Query { earlier, now, .. } = *query;
        let Some(node) = query.history.latest(now.lane) else {
            return false;
        };
        if self.has_given_up() {
            return true;
        }
        let party = Party {
            group_start: query.group_start,
            lanes: now.lane..now.lane + 1,
        };
        let must_see = earlier.manner().writes && !now.manner().writes;
        self.pending.clear();
        self.seen.clear();
        self.entered.clear();
        let mut next = Some(Position {
            node,
            phase: NO_ACQUIRE,
            via: query.class,
            sees: if must_see {
                now.manner().coherence.scope
            } else {
                Scope::Device
            },
            needs: query.distance_to_earlier(&party).max(Scope::Subgroup),
            party,
        });
        while let Some(position) = next {
            if query.walk(position, self) {
                return true;
            }
            next = self.pending.pop();
        }
        false
    }
}

impl Query<'_> {
    fn distance(&self, a: &Party, b: &Party) -> Scope {
        if a.group_start != b.group_start {
            Scope::Device
        } else if a.lanes.start / self.subgroup_size != b.lanes.start / self.subgroup_size {
            Scope::Workgroup
        } else {
            Scope::Subgroup
        }
    }

    /// No node is walked that is older than the earlier access, so a workgroup that started before it is its own.
    fn distance_to_earlier(&self, party: &Party) -> Scope {
        if party.group_start > self.earlier.time {
            Scope::Device
        } else if party.lanes.contains(&self.earlier.lane) {
            Scope::Invocation
        } else if party.lanes.start / self.subgroup_size == self.earlier.lane / self.subgroup_size {
            Scope::Subgroup
        } else {
            Scope::Workgroup
        }
    }

    fn distance_to_now(&self, party: &Party) -> Scope {
        let now = Party {
            group_start: self.group_start,
            lanes: self.now.lane..self.now.lane + 1,
        };
        if *party == now {
            Scope::Invocation
        } else {
            self.distance(party, &now)
        }
    }

    /// Whether the earlier access is behind us, and needs nothing more than it has done itself.
    fn has_arrived(&self, at: &Position) -> bool {
        let manner = self.earlier.manner();
        let own = if manner.writes {
            manner.coherence.scope
        } else {
            Scope::Device
        };
        self.distance_to_earlier(&at.party) == Scope::Invocation
            && at.via == self.class
            && at.sees >= at.needs
            && own >= at.needs
    }

    /// Follows one chain, and notes where it branches off.
    fn walk(&self, mut at: Position, searcher: &mut Searcher) -> bool {
        loop {
            let node = self.history.node(at.node);
            searcher.steps += 1;
            if node.time <= self.earlier.time || !searcher.seen.insert(at.clone()) {
                return false;
            }
            if self.pass(node, &mut at, searcher) && self.has_arrived(&at) {
                return true;
            }
            match node.previous {
                Some(previous) => at.node = previous,
                None => return false,
            }
        }
    }

    /// Goes on from a node that makes a write available or visible, once for each class that it names.
    fn start_stretch(
        &self,
        node: &Node,
        classes: Classes,
        at: &mut Position,
        branches: &mut Vec<Position>,
    ) {
        if at.via != self.class {
            (at.via, at.phase) = (self.class, NO_ACQUIRE);
        }
        let is_wanted = self.earlier.manner().writes && !self.is_older_model;
        if let Some(previous) = node.previous.filter(|_| is_wanted) {
            let others = Class::ALL
                .into_iter()
                .filter(|&via| via != self.class && classes.has(via));
            branches.extend(others.map(|via| Position {
                node: previous,
                via,
                phase: NO_ACQUIRE,
                ..at.clone()
            }));
        }
    }

    /// Gives whether the node has released or made available what came before it.
    fn pass(&self, node: &Node, at: &mut Position, searcher: &mut Searcher) -> bool {
        let Searcher {
            pending: branches,
            entered,
            ..
        } = searcher;
        let mut branch =
            |from: &Position, to: NodeId, reach: Scope, least: Scope, class: Option<Class>| {
                let there = self.history.node(to);
                let party = Party {
                    group_start: there.group_start,
                    lanes: there.lanes.clone(),
                };
                let distance = self.distance(&from.party, &party);
                if distance <= reach && there.time > self.earlier.time {
                    branches.push(Position {
                        node: to,
                        party,
                        phase: Phase::Seeking(distance.max(least), class),
                        ..from.clone()
                    });
                }
            };
        match (&node.operation, at.phase) {
            // A node that widens nothing is no stage, and the stretch goes on through it.
            (&Operation::MakeVisible(scope, classes), Phase::Ordered(_))
                if classes.has(at.via)
                    && scope > at.sees
                    && self.distance_to_now(&at.party) <= at.sees =>
            {
                at.sees = scope;
                self.start_stretch(node, classes, at, branches);
            }
            (&Operation::MakeAvailable(scope, classes), Phase::Ordered(_))
                if classes.has(at.via) && scope.min(at.sees) >= at.needs =>
            {
                at.needs = at.needs.min(self.distance_to_earlier(&at.party));
                self.start_stretch(node, classes, at, branches);
                return true;
            }
            (&Operation::Acquire(scope, classes), Phase::Ordered(mut acquired))
                if classes.has(at.via) =>
            {
                for (place, widest) in acquired.iter_mut().enumerate() {
                    if self.is_older_model
                        || Class::ALL
                            .get(place)
                            .is_none_or(|&class| classes.has(class))
                    {
                        *widest = scope.max(*widest);
                    }
                }
                at.phase = Phase::Ordered(acquired);
            }
            (&Operation::Release(scope, classes), Phase::Seeking(distance, class))
                if scope >= distance
                    && classes.has(at.via)
                    && (self.is_older_model || class.is_none_or(|class| classes.has(class))) =>
            {
                at.phase = NO_ACQUIRE;
                return true;
            }
            (Operation::Wait(peers), phase) => {
                let (reach, least) = match phase {
                    Phase::Ordered(_) if self.is_older_model => {
                        at.phase = Phase::Ordered([Scope::Device; 4]);
                        (Scope::Device, Scope::Invocation)
                    }
                    Phase::Ordered([.., acquired]) => (acquired, Scope::Invocation),
                    // The atomic passes on what others have released before this barrier.
                    Phase::Seeking(distance, Some(_)) if self.is_older_model => {
                        (Scope::Device, distance)
                    }
                    Phase::Seeking(..) => return false,
                };
                if entered.insert((
                    peers.start,
                    at.party.lanes.start / self.subgroup_size,
                    at.via,
                    [reach, least, at.sees, at.needs],
                )) {
                    // The earlier access's own invocation is the likeliest, so it is tried first.
                    let is_own = |&peer: &u32| {
                        self.history
                            .node(NodeId(peer))
                            .lanes
                            .contains(&self.earlier.lane)
                    };
                    let others = peers.clone().filter(|peer| !is_own(peer));
                    for peer in others.chain(peers.clone().find(is_own)) {
                        branch(at, NodeId(peer), reach, least, None);
                    }
                }
            }
            (&Operation::Read { write, atomic }, Phase::Ordered(acquired)) => {
                let reach = if atomic.orders.has(at.via) {
                    atomic.scope
                } else {
                    acquired[atomic.class as usize].min(atomic.scope)
                };
                let mut next = Some(write);
                while let Some(id) = next
                    && let Node {
                        time,
                        operation:
                            Operation::Write {
                                older,
                                atomic: theirs,
                            },
                        ..
                    } = *self.history.node(id)
                    && time > self.earlier.time
                {
                    branch(
                        at,
                        id,
                        reach.min(theirs.scope),
                        Scope::Invocation,
                        Some(atomic.class),
                    );
                    next = older;
                }
            }
            // A write is in no chain, so the search has come to it from a read.
            (&Operation::Write { atomic, .. }, Phase::Seeking(..)) => {
                if atomic.orders.has(at.via) {
                    at.phase = NO_ACQUIRE;
                }
                return atomic.orders.has(at.via)
                    || (self.is_older_model && self.earlier.manner().is_atomic);
            }
            _ => {}
        }
        false
    }
}
