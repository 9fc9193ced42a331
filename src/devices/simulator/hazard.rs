//! The ways in which a run's result can be undefined, or up to the device.

use crate::support::spelling::spelt;

spelt! {
    /// Those up to `LongLoop` keep a run away from comparisons and from hardware, and those up to `DivergentBarrier` from
    /// hardware. The rest can only explain a difference.
    Hazard {
        DivisionByZero = "an integer division by zero",
        IndexOutOfRange = "an index out of range",
        StrayAddress = "an access that a buffer address does not lead to",
        LongLoop = "a loop that runs too long",
        MisalignedMatrix = "a cooperative matrix that is not aligned",
        DivergentBarrier = "a barrier that only some invocations reach",
        Race = "invocations that race for one address",
        GroupRace = "workgroups that race for one address",
        StrayValue = "an element outside a fixed length",
        UnsetValue = "a value that was never set",
        FloatDomain = "a float operation outside its domain",
        Conversion = "a float too large to convert to an integer exactly",
        NarrowTexel = "an integer too large for the format of its image",
        Shift = "a shift or bit field past the width of its type",
        NegativeRemainder = "the remainder of a negative integer",
        RoundingTie = "round() of an exact half",
        OutOfBounds = "an access far outside a buffer",
        PastBuffer = "an access past the end of a buffer",
        AbsentLane = "a read from a lane that is not active",
        SubgroupSize = "subgroups of different sizes",
        AtomicOrder = "the order of atomic operations",
        Rasterization = "rasterisation, which differs between devices",
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hazards(u32);

impl FromIterator<Hazard> for Hazards {
    fn from_iter<I: IntoIterator<Item = Hazard>>(hazards: I) -> Self {
        Self(
            hazards
                .into_iter()
                .fold(0, |bits, hazard| bits | hazard.bit()),
        )
    }
}

impl Hazard {
    fn bit(self) -> u32 {
        1 << self as u32
    }
}

impl Hazards {
    pub fn add(&mut self, hazard: Hazard) {
        self.0 |= hazard.bit();
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, hazard: Hazard) -> Self {
        Self(self.0 & !hazard.bit())
    }

    pub fn has(self, hazard: Hazard) -> bool {
        self.0 & hazard.bit() != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Hazard> {
        Hazard::ALL
            .iter()
            .copied()
            .filter(move |hazard| self.has(*hazard))
    }

    /// What makes the run unfit to compare or to send to hardware.
    pub fn forbidding(self, on_hardware: bool) -> Option<Hazard> {
        let last = if on_hardware {
            Hazard::DivergentBarrier
        } else {
            Hazard::LongLoop
        };
        self.iter().find(|&hazard| hazard <= last)
    }
}
