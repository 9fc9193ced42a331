//! The ways in which a run's result can be undefined, or up to the device.

use crate::target::spelt;

spelt! {
    /// Those up to `LongLoop` keep a run away from comparisons and from hardware. The rest can only
    /// explain a difference.
    Hazard {
        DivisionByZero = "an integer division by zero",
        IndexOutOfRange = "an index out of range",
        LongLoop = "a loop that runs too long",
        Race = "invocations that race for one address",
        FloatDomain = "a float operation outside its domain",
        Conversion = "a float too large to convert to an integer exactly",
        Shift = "a shift or bit field past the width of its type",
        NegativeRemainder = "the remainder of a negative integer",
        RoundingTie = "round() of an exact half",
        OutOfBounds = "an access far outside a buffer",
        SubgroupSize = "subgroups of different sizes",
        AtomicOrder = "the order of atomic operations",
        Rasterization = "rasterisation, which differs between devices",
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hazards(pub u32);

impl Hazard {
    pub fn bit(self) -> u32 {
        1 << self as u32
    }
}

impl Hazards {
    pub fn iter(self) -> impl Iterator<Item = Hazard> {
        Hazard::ALL
            .iter()
            .copied()
            .filter(move |hazard| self.0 & hazard.bit() != 0)
    }

    /// What makes the run unfit to compare or to send to hardware.
    pub fn forbidding(self) -> Option<Hazard> {
        self.iter().find(|&hazard| hazard <= Hazard::LongLoop)
    }
}
