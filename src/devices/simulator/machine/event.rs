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
    const NUMBER_BITS: u32 = 30;

    pub fn new(number: usize, tier: Tier) -> Self {
        Self((number as u32 + 1) | (tier as u32) << Self::NUMBER_BITS)
    }

    pub fn number(self) -> usize {
        (self.0 % (1 << Self::NUMBER_BITS)) as usize - 1
    }

    /// [`Self::NONE`] has the lowest.
    #[inline]
    pub fn tier(self) -> Tier {
        match self.0 >> Self::NUMBER_BITS {
            0 => Tier::Faint,
            1 => Tier::Fleeting,
            2 => Tier::Doubtful,
            _ => Tier::Undefined,
        }
    }

    #[inline]
    pub fn lasts(self) -> bool {
        self != Self::NONE && self.tier() != Tier::Fleeting
    }

    /// Whether the value may be anything, so that what it leads to is no fault of its own.
    #[inline]
    pub fn excuses(self) -> bool {
        self.tier() >= Tier::Doubtful
    }
}

/// How grave a mark is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// The value is finite here, and may be wrong.
    Faint,
    /// It stays on a value only while that is an infinity or a NaN.
    Fleeting,
    /// The result is undefined, and the simulator has given the natural one.
    Doubtful,
    /// There is no value at all.
    Undefined,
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
    /// The bytes from the start of an array, with its strides and those of the arrays within it.
    Element(i64, [u32; 3]),
    Texel([i32; 3]),
    Level(i32),
}

impl Position {
    pub fn moved(self, bytes: i64) -> Self {
        match self {
            Self::Byte(at) => Self::Byte(at + bytes),
            Self::Element(at, strides) => Self::Element(at + bytes, strides),
            other => other,
        }
    }
}

/// One of several accesses that differ only in this.
#[derive(Clone, Copy)]
pub struct Visitor {
    pub lane: usize,
    /// How many bytes further on it reaches.
    pub distance: usize,
}

impl Visitor {
    pub fn alone(lane: usize) -> [Self; 1] {
        [Self { lane, distance: 0 }]
    }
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
        /// Whether an operand has no value at all, which mark the result then keeps.
        is_inherited: bool,
    },
    /// An integer is written to an image whose format cannot hold it.
    Clamped,
    MisalignedMatrix,
    /// An infinity or a NaN with this mark has led to a finite float.
    Absorbed(Mark),
    /// Of an output's scalars, those with these bits were never set.
    Unwritten {
        name: Name,
        missing: u64,
        scalars: usize,
    },
    /// A scalar that was never set leaves the stage.
    UnsetOutput,
    BrokenQuad {
        is_sample: bool,
    },
    /// Two invocations of a subgroup pick these descriptors of an array.
    MixedDescriptors(Name, [u64; 2]),
    UnsetRead(Name),
    /// An index is outside something whose length the module gives.
    BadIndex {
        name: Name,
        index: i64,
        length: u32,
        is_scratch: bool,
    },
    /// An access is outside the memory or the image that it names.
    Outside {
        name: Name,
        holder: Holder,
        position: Position,
        writes: bool,
    },
    /// Each visitor makes the access, at its own distance.
    Touched(Touch<'a>, &'a [Visitor]),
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
