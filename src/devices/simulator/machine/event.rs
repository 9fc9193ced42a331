//! What the machine tells an observer, and the marks that an observer can put on values in return.

use crate::devices::simulator::number::Operation;
use crate::devices::simulator::program::{Atomic, Barrier, Class, Coherence, Name, Site};

/// Follows a value through all that is computed from it. Where several meet, the greatest goes on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark(pub u32);

impl Mark {
    pub const NONE: Self = Self(0);
    /// On a variable that has not been set. Reading it asks the observer for another.
    pub(super) const UNSET: Self = Self(u32::MAX);
    const LASTING: u32 = 1 << 31;

    /// One that does not last stays on a value only while that is an infinity or a NaN.
    pub fn new(number: usize, lasts: bool) -> Self {
        Self(number as u32 + 1 + if lasts { Self::LASTING } else { 0 })
    }

    pub fn number(self) -> usize {
        (self.0 % Self::LASTING) as usize - 1
    }

    pub fn lasts(self) -> bool {
        self.0 >= Self::LASTING
    }
}

/// An instruction, and an invocation by its index in the workgroup.
#[derive(Clone, Copy, Debug)]
pub struct At {
    pub site: Site,
    pub lane: usize,
}

/// What some bytes belong to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Holder {
    /// The null pointer, or an address that is no buffer's.
    Nothing,
    PushConstants,
    Resource(usize),
    Shared(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Position {
    Byte(i64),
    Element(i64),
    Texel([i32; 3]),
    Level(i32),
}

/// An access to memory that some invocation may write.
#[derive(Clone, Copy)]
pub struct Touch<'a> {
    pub holder: Holder,
    pub offset: usize,
    pub size: usize,
    pub name: Name,
    pub position: Position,
    pub writes: bool,
    /// Whether a write leaves the bytes as they were.
    pub is_unchanged: bool,
    pub class: Class,
    pub coherence: Coherence,
    pub atomic: Option<&'a Atomic>,
    /// Whether the subgroup makes it as a whole, so that it is no one lane's.
    pub is_collective: bool,
}

/// Where a value with a lasting mark matters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Use {
    Branch,
    Index,
    /// It is written to a resource, or leaves the stage.
    Output,
    /// It says where a write goes.
    Destination,
}

#[derive(Clone, Copy)]
pub enum Event<'a> {
    /// Another workgroup starts, or another batch of vertices or fragments.
    Start {
        group: [u32; 3],
        follows_others: bool,
    },
    /// A result is undefined, left to the device, or not finite.
    Unusual {
        operation: Operation,
        operands: [u64; 3],
        result: u64,
        /// Whether an operand has a lasting mark, which the result then keeps.
        is_inherited: bool,
    },
    /// An integer is written to an image whose format cannot hold it.
    Clamped,
    MisalignedMatrix,
    UnsetRead(Name),
    /// An index is outside something whose length the module gives.
    BadIndex {
        name: Name,
        index: i64,
        length: u32,
    },
    /// An access is outside the memory or the image that it names.
    Outside {
        name: Name,
        holder: Holder,
        position: Position,
        writes: bool,
    },
    Touched(Touch<'a>),
    Barrier {
        barrier: Barrier,
        arrived: &'a [u16],
        invocations: usize,
    },
    /// The value of a lane that is not there, or not active, is asked for.
    AbsentLane(u64),
    Used(Mark, Use),
    /// An infinity or a NaN is written to a resource, or leaves the stage.
    NonFiniteOutput {
        mark: Mark,
        is_nan: bool,
    },
    /// The budget is spent in this loop.
    Stuck {
        turns: u64,
    },
}

pub trait Observer {
    /// Gives the mark for the value that the event makes, if it makes one.
    fn observe(&mut self, at: At, event: Event) -> Mark;
}

pub struct Unobserved;

impl Observer for Unobserved {
    fn observe(&mut self, _: At, _: Event) -> Mark {
        Mark::NONE
    }
}
