//! The state of the walk over one function and all that is inlined into it.

use rustc_hash::FxHashMap;

use super::demotions::{CallPath, Demotions, Instance};
use crate::spirv::binary::Id;
use crate::spirv::optimiser::budget::Budget;
use crate::spirv::optimiser::declined::Declined;
use crate::spirv::optimiser::input::Input;
use crate::spirv::optimiser::input::tree::{Label, LatchTest};
use crate::spirv::optimiser::simplify::{Emitter, MemoryVersion};
use crate::spirv::optimiser::ssa::{JoinKey, OpKey, Ssa};
use crate::spirv::optimiser::table::{Key, Table, key};

key! {
    /// One piece of a local that is open.
    SlotKey
}
key! {
    /// The last index of a list of them.
    IndexKey
}

/// What an id of the input stands for at present.
#[derive(Clone, Copy)]
pub enum Meaning {
    Value(Id),
    Pointer(LocalPointer),
}

/// A pointer into a local, which has no address while it is held in slots.
#[derive(Clone, Copy)]
pub struct LocalPointer {
    pub base: Piece,
    /// The indexes that lead on from `base` and could not be followed to a slot.
    pub indexes: Option<IndexKey>,
}

/// The part of a local that has the type `ty`, and whose slots start at `first`.
#[derive(Clone, Copy)]
pub struct Piece {
    pub first: SlotKey,
    pub ty: Id,
}

#[derive(Clone, Copy)]
pub struct PendingIndex {
    pub earlier: Option<IndexKey>,
    pub value: Id,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SlotKind {
    /// It holds the value of its piece.
    Value,
    /// It holds a pointer to the memory that the value is in. The version changes with each write to that memory.
    Storage(MemoryVersion),
    /// It belongs to a piece that an earlier slot holds the memory of.
    Covered,
}

#[derive(Clone, Copy)]
pub struct ValueSlot {
    pub kind: SlotKind,
    /// The type of the piece that it stands for.
    pub ty: Id,
    pub owner: Instance,
    /// Its position among the slots of its owner.
    pub leaf: u32,
}

/// What each slot holds at some point, or `None` if nothing was put there.
pub type Holdings = Table<SlotKey, Option<Id>>;

/// How the walk over some nodes ended.
#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    /// It came to their end.
    Onward,
    /// The jump is not in the body yet, since the construct that it leaves may not be needed.
    Jump(Label),
    Latch(Option<LatchTest>),
    Ended,
}

/// Why a walk stops before its end.
pub enum Interruption {
    /// The loop that is being unrolled cannot be.
    StaysLoop,
    /// These functions must not be inlined. If that is so already, the module is declined for `otherwise`.
    NeedsCalls {
        functions: Vec<Id>,
        otherwise: Declined,
    },
    Declined(Declined),
}

pub type Walked<T> = Result<T, Interruption>;

/// A label of a construct that is being built.
pub struct Destination {
    pub label: Label,
    pub join: JoinKey,
    /// The slots from this one on are opened inside the construct.
    pub slots_end: SlotKey,
    /// What the slots hold along each edge of the join.
    pub arrivals: Vec<Holdings>,
}

/// The present version of each kind of memory that is not a local's.
#[derive(Clone, Copy, Default)]
pub struct Versions {
    pub buffers: MemoryVersion,
    /// It changes with `buffers`, but for effects that concern only shared memory.
    pub read_only_buffers: MemoryVersion,
    pub workgroup: MemoryVersion,
    pub others: MemoryVersion,
    /// An image has to be loaded in the block that uses it, so this changes with the block.
    pub images: MemoryVersion,
}

impl Versions {
    /// Adds what has changed on another path, which led from `start` to `end`.
    pub fn take_changes(&mut self, start: Self, end: Self) {
        let take = |own: &mut MemoryVersion, start, end| {
            if start != end {
                *own = end;
            }
        };
        take(&mut self.buffers, start.buffers, end.buffers);
        take(
            &mut self.read_only_buffers,
            start.read_only_buffers,
            end.read_only_buffers,
        );
        take(&mut self.workgroup, start.workgroup, end.workgroup);
        take(&mut self.others, start.others, end.others);
    }
}

/// How much of the budget the walks over a module have used.
#[derive(Clone, Copy)]
pub struct Spending {
    pub budget: Budget,
    /// The instructions that were made and then thrown away.
    discarded: usize,
    /// The size of the module when it was last measured.
    size: usize,
    /// The nodes that were visited for the code that stands, and those that were visited at all.
    pub visits: usize,
    pub all_visits: usize,
}

impl Spending {
    pub fn new(budget: Budget) -> Self {
        Self {
            budget,
            discarded: 0,
            size: 0,
            visits: 0,
            all_visits: 0,
        }
    }

    /// Gives the number of instructions that the module has so far.
    pub fn measure(&mut self, ssa: &Ssa) -> usize {
        self.size = ssa.op_count() - self.discarded;
        self.size
    }

    pub fn is_over_module_budget(&mut self, ssa: &Ssa) -> bool {
        let most = self.budget.module;
        self.measure(ssa) > most || self.visits > most * Budget::VISITS_FOR_EACH_INSTRUCTION
    }

    /// Stops counting all that was made since `earlier` was measured.
    pub fn take_back_to(&mut self, earlier: Self, ssa: &Ssa) {
        self.discarded = ssa.op_count() - earlier.size;
        self.size = earlier.size;
        self.visits = earlier.visits;
    }
}

/// What is known of the outermost loop that is being unrolled.
pub struct Unrolling {
    /// The size that the module may reach.
    pub most_instructions: usize,
    pub has_barrier: bool,
    /// Whether an index that was computed has chosen a part of a local, which would otherwise need memory.
    pub frees_memory: bool,
}

pub struct Walker<'a, 'b> {
    pub input: &'b Input<'a>,
    pub out: Emitter<'a, 'b>,
    pub demotions: &'b mut Demotions,
    pub spending: &'b mut Spending,
    /// Each call of a function replaces the meanings of the call before.
    pub meanings: Table<Id, Meaning>,
    pub calls: CallPath,
    pub slots: Table<SlotKey, ValueSlot>,
    pub held: Holdings,
    pub indexes: Table<IndexKey, PendingIndex>,
    pub destinations: Vec<Destination>,
    pub versions: Versions,
    /// The variables of the function that is being built.
    pub variables: Vec<OpKey>,
    /// The parameters of joins that have been used as the memory of a local.
    pub joined_storage: Vec<Id>,
    /// The variable that holds each constant which is indexed like a table.
    pub tables: FxHashMap<Id, Id>,
    pub unrolling: Option<Unrolling>,
}

impl<'a, 'b> Walker<'a, 'b> {
    pub fn new(
        input: &'b Input<'a>,
        ssa: &'b mut Ssa<'a>,
        demotions: &'b mut Demotions,
        spending: &'b mut Spending,
    ) -> Self {
        let meanings = Vec::from_iter((0..input.bound).map(|id| Meaning::Value(Id(id))));
        Self {
            input,
            out: Emitter::new(ssa),
            demotions,
            spending,
            meanings: meanings.into(),
            calls: CallPath::EMPTY,
            slots: Table::default(),
            held: Table::default(),
            indexes: Table::default(),
            destinations: Vec::new(),
            versions: Versions::default(),
            variables: Vec::new(),
            joined_storage: Vec::new(),
            tables: FxHashMap::default(),
            unrolling: None,
        }
    }

    /// Gives the value that an id of the input stands for.
    ///
    /// A pointer that is needed as a value lets its variable escape, and the result of this walk is then thrown away.
    pub fn value(&mut self, id: Id) -> Id {
        match self.meanings[id] {
            Meaning::Value(value) => self.out.ssa.resolved(value),
            Meaning::Pointer(pointer) => {
                let owner = self.slots[pointer.base.first].owner;
                self.demotions.note_escape(owner);
                owner.variable
            }
        }
    }

    /// Whether a piece has one slot, and is not split further.
    pub fn is_leaf(&self, piece: Piece) -> bool {
        self.slots[piece.first].ty == piece.ty
    }

    pub fn slots_of(&self, piece: Piece) -> impl Iterator<Item = SlotKey> + use<> {
        let count = if self.is_leaf(piece) {
            1
        } else {
            self.out.ssa.leaves(piece.ty)
        };
        (piece.first.position()..)
            .take(count as usize)
            .map(SlotKey::at)
    }

    /// Ends the life of the slots from `first` on.
    pub fn close_slots(&mut self, first: SlotKey) {
        self.slots.remove_from(first);
        self.held.remove_from(first);
    }
}
