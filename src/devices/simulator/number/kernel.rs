//! Lets one definition of an operation serve both a single value and a loop over many.

pub trait Kernel {
    type Output;

    /// `function` gives the result of up to three operands, and whether it is unusual: undefined, left to the
    /// device, or not finite.
    fn run(self, function: impl Fn(u64, u64, u64) -> (u64, bool)) -> Self::Output;
}

impl Kernel for [u64; 3] {
    type Output = (u64, bool);

    fn run(self, function: impl Fn(u64, u64, u64) -> (u64, bool)) -> (u64, bool) {
        function(self[0], self[1], self[2])
    }
}
