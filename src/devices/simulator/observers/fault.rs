//! What the checks find.

use crate::devices::simulator::machine::{At, Position, Use};
use crate::devices::simulator::number::{Float, FloatOp};
use crate::devices::simulator::program::{Name, Site};
use crate::report::FindingKind;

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
    SharedRace(Race),
    /// In a buffer or an image, within one workgroup.
    ResourceRace(Race),
    /// Between workgroups.
    GroupRace(Race),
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

#[derive(Clone, Copy, Debug)]
pub struct Race {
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

impl Cause {
    pub fn kind(self) -> FindingKind {
        use Cause::*;
        match self {
            SharedRace(_) | ResourceRace(_) | GroupRace(_) => FindingKind::Race,
            DivergentBarrier { .. } => FindingKind::DivergentBarrier,
            FixedIndex { .. } | BeforeResource(_) | PastResource(_) => FindingKind::OutOfRange,
            Unset(_) => FindingKind::UndefinedValue,
            DivisionByZero { .. } => FindingKind::DivisionByZero,
            OverlongShift { .. } => FindingKind::OverlongShift,
            Overflow(_) | Pole { .. } | ZeroByZero | Domain(_) => FindingKind::NonFinite,
            AbsentLane(_) => FindingKind::Subgroup,
            EndlessLoop { .. } => FindingKind::EndlessLoop,
        }
    }

    /// Whether Vulkan leaves what follows undefined. It drops a write outside an image.
    pub fn is_undefined(self) -> bool {
        match self {
            Self::BeforeResource(miss) | Self::PastResource(miss) => {
                !(miss.writes && matches!(miss.position, Position::Texel(_)))
            }
            _ => self.kind() != FindingKind::NonFinite,
        }
    }

    pub fn race(self) -> Option<Race> {
        match self {
            Self::SharedRace(race) | Self::ResourceRace(race) | Self::GroupRace(race) => Some(race),
            _ => None,
        }
    }
}
