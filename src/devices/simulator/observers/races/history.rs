//! The synchronising instructions that have been run for one class of memory, as a graph.
//!
//! Each invocation's instructions form a chain. A control barrier leads to the chains of all who waited at it, and an
//! atomic read to the chain of the write that it saw. Neighbouring invocations with one past share their nodes.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::devices::simulator::machine::Holder;
use crate::devices::simulator::program::{Class, Classes, Scope};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct NodeId(pub u32);

#[derive(Clone)]
pub enum Operation {
    /// Each has all the classes of its semantics.
    MakeAvailable(Scope, Classes),
    MakeVisible(Scope, Classes),
    /// A fence, with the classes of the atomics through which it can synchronise.
    Release(Scope, Classes),
    Acquire(Scope, Classes),
    /// A control barrier, with the nodes of all who waited at it.
    Wait(Range<u32>),
    Read {
        write: NodeId,
        atomic: Flag,
    },
    /// `older` is the write that an update has replaced, whose release it hands on.
    Write {
        older: Option<NodeId>,
        atomic: Flag,
    },
}

/// What matters of an atomic access.
#[derive(Clone, Copy)]
pub struct Flag {
    pub scope: Scope,
    pub class: Class,
    /// The classes of memory that it acquires or releases itself, with no fence.
    pub orders: Classes,
}

#[derive(Clone)]
pub struct Node {
    pub time: u32,
    /// The time at which its workgroup started.
    pub group_start: u32,
    /// These lie in one subgroup.
    pub lanes: Range<u16>,
    pub previous: Option<NodeId>,
    pub operation: Operation,
}

#[derive(Default)]
pub struct History {
    nodes: Vec<Node>,
    /// For each invocation of the workgroup that is running, the end of its chain.
    latest: Vec<Option<NodeId>>,
    /// For each place that an atomic has written after some synchronisation, that write.
    pub writes: FxHashMap<(Holder, usize), NodeId>,
    /// Whether anything has happened since all invocations last waited for each other.
    pub has_news: bool,
    /// Whether this workgroup has read an atomic write. Nothing else leads back to an earlier workgroup.
    pub has_reads: bool,
}

impl History {
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }

    #[inline]
    pub fn latest(&self, lane: u16) -> Option<NodeId> {
        self.latest.get(usize::from(lane)).copied().flatten()
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    pub fn clear(&mut self) {
        self.writes.clear();
        self.start_group();
    }

    /// Only an atomic write can lead back to an earlier workgroup.
    pub fn start_group(&mut self) {
        self.latest.clear();
        self.has_news = false;
        self.has_reads = false;
        if self.writes.is_empty() {
            self.nodes.clear();
        }
    }

    /// Adds a node that ends no chain.
    pub fn add(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        NodeId(self.nodes.len() as u32 - 1)
    }

    /// Adds an operation to the chain of each of `lanes`. A `Wait` is given its nodes here.
    pub fn extend(
        &mut self,
        lanes: &[u16],
        subgroup_size: u16,
        [time, group_start]: [u32; 2],
        operation: Operation,
    ) {
        let count = lanes.last().map_or(0, |&last| usize::from(last) + 1);
        if self.latest.len() < count {
            self.latest.resize(count, None);
        }
        self.has_reads |= matches!(operation, Operation::Read { .. });
        let first = self.nodes.len();
        let are_alike = |&a: &u16, &b: &u16| {
            b == a + 1
                && b % subgroup_size != 0
                && self.latest[usize::from(a)] == self.latest[usize::from(b)]
        };
        for alike in lanes.chunk_by(are_alike) {
            self.nodes.push(Node {
                time,
                group_start,
                lanes: alike[0]..alike[alike.len() - 1] + 1,
                previous: self.latest[usize::from(alike[0])],
                operation: operation.clone(),
            });
        }
        let added = first as u32..self.nodes.len() as u32;
        for (id, node) in added.clone().zip(&mut self.nodes[first..]) {
            self.latest[node.lanes.start.into()..node.lanes.end.into()].fill(Some(NodeId(id)));
            if let Operation::Wait(peers) = &mut node.operation {
                *peers = added.clone();
            }
        }
        self.has_news = true;
    }
}
