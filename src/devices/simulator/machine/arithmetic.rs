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
            let output = &self.output[range.clone()];
            let (a, b, c) = (&a[range.clone()], &b[range.clone()], &c[range]);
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
    #[inline(always)]
    pub(super) fn compute(
        &mut self,
        operation: Operation,
        inputs: [Register; 3],
        output: Register,
        lanes: &Lanes,
    ) {
        let registers = self.registers;
        let [a, b, c] = inputs;
        if let (Some(a), Some(b), Some(c)) =
            (registers.same(a), registers.same(b), registers.same(c))
            && let (result, false) = operation.apply([a, b, c])
        {
            return self.fill(output, lanes, result);
        }
        self.compute_rows(operation, inputs, output, lanes);
    }

    #[inline(never)]
    fn compute_rows(
        &mut self,
        operation: Operation,
        inputs: [Register; 3],
        output: Register,
        lanes: &Lanes,
    ) {
        let registers = self.registers;
        let [a, b, c] = inputs;
        // `map` on an array is not inlined, and this is the hottest code.
        let rows = Rows {
            inputs: [registers.row(a), registers.row(b), registers.row(c)],
            output: self.output(output, lanes),
            lanes,
        };
        let is_unusual = operation.run(rows);
        if is_unusual || registers.has_marks(a) || registers.has_marks(b) || registers.has_marks(c)
        {
            self.follow_marks(operation, inputs, output, lanes, is_unusual);
        }
    }

    /// Gives each result its mark. Most lanes only hand on the gravest of their operands' marks.
    #[inline(never)]
    fn follow_marks(
        &mut self,
        operation: Operation,
        [a, b, c]: [Register; 3],
        output: Register,
        lanes: &Lanes,
        is_unusual: bool,
    ) {
        let registers = self.registers;
        let looks_at_values = operation == Operation::Select || operation.can_be_decided();
        for input in [a, b, c] {
            registers.hand_on_marks(input, output, lanes);
        }
        let needs_a_look = |mark: Mark| mark != Mark::NONE && (looks_at_values || !mark.lasts());
        if !is_unusual && !registers.has_mark_that(output, lanes, needs_a_look) {
            return;
        }
        for lane in lanes.iter() {
            if is_unusual || needs_a_look(registers.mark(output, lane)) {
                let inputs = [
                    registers.get(a, lane),
                    registers.get(b, lane),
                    registers.get(c, lane),
                ];
                registers.set(output, lane, self.compute_one(lane, operation, inputs));
            }
        }
    }
}
