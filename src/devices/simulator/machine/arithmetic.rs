//! Runs one operation for all active lanes.

use std::cell::Cell;

use super::event::Mark;
use super::lanes::Lanes;
use super::state::Machine;
use crate::devices::simulator::number::{Kernel, Operation};
use crate::devices::simulator::program::Register;

/// Gives whether any result is unusual.
struct Rows<'a> {
    inputs: [&'a [Cell<u64>]; 3],
    output: &'a [Cell<u64>],
    lanes: &'a Lanes,
}

impl Kernel for Rows<'_> {
    type Output = bool;

    #[inline]
    fn run(self, function: impl Fn(u64, u64, u64) -> (u64, bool)) -> bool {
        let mut any_is_unusual = false;
        let mut one = |output: &Cell<u64>, a: &Cell<u64>, b: &Cell<u64>, c: &Cell<u64>| {
            let (result, is_unusual) = function(a.get(), b.get(), c.get());
            output.set(result);
            any_is_unusual |= is_unusual;
        };
        let [a, b, c] = self.inputs;
        if let Some(range) = self.lanes.as_range() {
            let [output, a, b, c] = [self.output, a, b, c].map(|row| &row[range.clone()]);
            for (((output, a), b), c) in output.iter().zip(a).zip(b).zip(c) {
                one(output, a, b, c);
            }
        } else {
            for lane in self.lanes.iter() {
                one(&self.output[lane], &a[lane], &b[lane], &c[lane]);
            }
        }
        any_is_unusual
    }
}

impl Machine<'_> {
    /// No input is the output.
    #[inline]
    pub(super) fn compute(
        &mut self,
        operation: Operation,
        inputs: [Register; 3],
        output: Register,
        lanes: &Lanes,
    ) {
        let registers = self.registers;
        self.unmark(output, lanes);
        let rows = Rows {
            inputs: inputs.map(|input| registers.row(input)),
            output: registers.row(output),
            lanes,
        };
        let is_unusual = operation.run(rows);
        if is_unusual
            || inputs
                .iter()
                .any(|&input| registers.is_marked_in(input, lanes))
        {
            let is_marked = |lane| {
                inputs
                    .iter()
                    .any(|&input| registers.mark(input, lane) != Mark::NONE)
            };
            for lane in lanes.iter().filter(|&lane| is_unusual || is_marked(lane)) {
                let result = self.compute_one(
                    lane,
                    operation,
                    inputs.map(|input| registers.get(input, lane)),
                );
                registers.set(output, lane, result);
            }
        }
    }
}
