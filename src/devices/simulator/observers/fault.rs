//! What the checks find.

use std::mem::{Discriminant, discriminant};

use crate::devices::simulator::machine::{At, Position, Use};
use crate::devices::simulator::number::{Float, FloatOp};
use crate::devices::simulator::program::{Name, Site};

#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub cause: Cause,
    pub at: At,
    pub group: [u32; 3],
    /// Where the value that it made came to matter.
    pub consequence: Option<(Use, Site)>,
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
    },
    BeforeResource(Miss),
    PastResource(Miss),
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
    Domain(FloatOp),
    AbsentLane(u64),
    EndlessLoop {
        turns: u64,
    },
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
pub type Sort = (Discriminant<Cause>, Option<(Site, Rivals, bool)>);

impl Cause {
    pub fn sort(&self) -> Sort {
        (
            discriminant(self),
            self.race()
                .map(|race| (race.earlier.site, race.rivals, race.agrees)),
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
            Self::Overflow(_) | Self::Pole { .. } | Self::ZeroByZero | Self::Domain(_)
        )
    }

    /// Whether Vulkan leaves what follows undefined. It drops a write outside an image.
    pub fn is_undefined(self) -> bool {
        match self {
            Self::BeforeResource(miss) | Self::PastResource(miss) => {
                !(miss.writes && matches!(miss.position, Position::Texel(_)))
            }
            Self::Race(race) => !race.agrees,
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
