//! What the checks find.

use std::mem::{Discriminant, discriminant};

use crate::devices::simulator::machine::{At, Position, Tier, Use};
use crate::devices::simulator::number::{Bounded, Float, FloatOp};
use crate::devices::simulator::program::{Name, Site};

#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub cause: Cause,
    pub at: At,
    pub group: [u32; 3],
    /// Where the value that it made came to matter.
    pub consequence: Option<(Use, Site)>,
}

impl Fault {
    /// Whether both are of one sort, and at one place of the program.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.at.site, self.cause.sort()) == (other.at.site, other.cause.sort())
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Cause {
    Race(Race),
    DivergentBarrier {
        arrived: usize,
        invocations: usize,
        absent: usize,
    },
    /// Outside a length that the module gives.
    FixedIndex {
        name: Name,
        index: i64,
        length: u32,
        /// Whether the array is the shader's own working memory.
        is_scratch: bool,
    },
    BeforeResource(Miss),
    PastResource(Miss),
    /// A read outside a buffer, whose value need not be used.
    IdleRead(Miss),
    Unset(Name),
    /// It overflows, if the divisor is not zero.
    DivisionByZero {
        overflows: bool,
    },
    OverlongShift {
        amount: u64,
        bits: u32,
    },
    Overflow(Float),
    /// An infinity that is exact, such as that of a division by zero.
    Pole {
        op: FloatOp,
        led_to_nan: bool,
    },
    ZeroByZero,
    /// An overflow whose infinity has led to a finite value.
    HiddenOverflow(Float),
    LargeTanh(f64),
    TinyDivisor(Float),
    UndefinedResult(Undefined),
    Derivative {
        is_sample: bool,
    },
    NonUniformIndex(Name, [u64; 2]),
    /// Of an output's scalars, those with these bits.
    Unwritten {
        name: Name,
        missing: u64,
        scalars: usize,
    },
    AbsentLane(u64),
    EndlessLoop {
        turns: u64,
    },
}

/// An operation outside its domain, with its operands.
#[derive(Clone, Copy, Debug)]
pub enum Undefined {
    Remainder([i64; 2]),
    Conversion {
        value: f64,
        bits: u32,
        is_signed: bool,
    },
    Function(FloatOp, [f64; 2]),
    Bounds(Bounded),
}

/// Who takes part in a race.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rivals {
    InSharedMemory,
    /// In a buffer or an image, as the next one is.
    OfOneGroup,
    OfTwoGroups,
}

#[derive(Clone, Copy, Debug)]
pub struct Race {
    pub rivals: Rivals,
    /// Whether all that is written is one value.
    pub agrees: bool,
    pub name: Name,
    pub position: Position,
    pub writes: bool,
    pub is_collective: bool,
    pub earlier: At,
    pub earlier_group: [u32; 3],
    pub earlier_writes: bool,
    pub earlier_is_collective: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Miss {
    pub name: Name,
    pub position: Position,
    pub writes: bool,
}

/// What tells apart the faults of one instruction.
pub type Sort = (
    Discriminant<Cause>,
    Option<(Site, Rivals, bool)>,
    Option<Name>,
);

impl Cause {
    pub fn sort(&self) -> Sort {
        (
            discriminant(self),
            self.race()
                .map(|race| (race.earlier.site, race.rivals, race.agrees)),
            if let Self::Unwritten { name, .. } = *self {
                Some(name)
            } else {
                None
            },
        )
    }

    pub fn is_out_of_range(self) -> bool {
        matches!(
            self,
            Self::FixedIndex { .. } | Self::BeforeResource(_) | Self::PastResource(_)
        )
    }

    pub fn is_non_finite(self) -> bool {
        matches!(
            self,
            Self::Overflow(_)
                | Self::Pole { .. }
                | Self::ZeroByZero
                | Self::HiddenOverflow(_)
                | Self::LargeTanh(_)
                | Self::TinyDivisor(_)
        )
    }

    pub fn overflowing(self) -> Option<Float> {
        match self {
            Self::Overflow(format) | Self::HiddenOverflow(format) => Some(format),
            _ => None,
        }
    }

    /// That of the mark on the value that it makes.
    pub fn tier(self) -> Tier {
        match self {
            Self::HiddenOverflow(_) | Self::LargeTanh(_) | Self::TinyDivisor(_) => Tier::Faint,
            Self::UndefinedResult(_) => Tier::Doubtful,
            _ if self.is_undefined() => Tier::Undefined,
            _ => Tier::Fleeting,
        }
    }

    /// Whether Vulkan leaves what follows undefined. It drops a write outside an image.
    pub fn is_undefined(self) -> bool {
        match self {
            Self::BeforeResource(miss) | Self::PastResource(miss) => {
                !(miss.writes && matches!(miss.position, Position::Texel(_)))
            }
            Self::Race(race) => !race.agrees,
            // With one level of detail, no derivative changes a sample.
            Self::Derivative { is_sample } => !is_sample,
            Self::IdleRead(_) | Self::Unwritten { .. } => false,
            _ => !self.is_non_finite(),
        }
    }

    pub fn race(self) -> Option<Race> {
        match self {
            Self::Race(race) => Some(race),
            _ => None,
        }
    }
}
