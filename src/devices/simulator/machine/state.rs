//! One workgroup as it runs.

use std::cell::Cell;

use super::event::{At, Event, Mark, Observer, Tier, Use, Visitor};
use super::lanes::Lanes;
use super::memory::Memory;
use super::registers::{Marked, Registers};
use crate::devices::simulator::number::{Operation, Primitive};
use crate::devices::simulator::program::{Program, Register, Site};

pub struct Machine<'a> {
    pub program: &'a Program,
    pub registers: Registers<'a>,
    pub memory: &'a mut Memory,
    pub observer: &'a mut dyn Observer,
    /// For each lane, whether it runs only so that its neighbours have derivatives. It then writes nothing.
    pub helpers: &'a mut [bool],
    /// The invocations that have not ended.
    pub(super) living: usize,
    pub(super) site: Site,
    /// Those of the load that is being run.
    pub(super) readers: Vec<Visitor>,
}

impl<'a> Machine<'a> {
    pub fn new(
        program: &'a Program,
        registers: Registers<'a>,
        memory: &'a mut Memory,
        observer: &'a mut dyn Observer,
        helpers: &'a mut [bool],
    ) -> Self {
        Self {
            program,
            registers,
            memory,
            observer,
            living: helpers.len(),
            helpers,
            site: 0,
            readers: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn tell(&mut self, lane: usize, event: Event) -> Mark {
        let site = self.site;
        self.observer.observe(At { site, lane }, event)
    }

    #[inline]
    pub(super) fn used(&mut self, lane: usize, mark: Mark, how: Use) {
        if mark.lasts() && !self.helpers[lane] {
            self.tell(lane, Event::Used(mark, how));
        }
    }

    /// A value goes to where the host can see it.
    #[inline]
    pub(super) fn hand_out(&mut self, lane: usize, primitive: Primitive, (value, mark): Marked) {
        self.used(lane, mark, Use::Output);
        if primitive.is_non_finite(value) && !self.helpers[lane] {
            let is_nan = f64::from_bits(value).is_nan();
            self.tell(lane, Event::NonFiniteOutput { mark, is_nan });
        }
    }

    /// Whether any lane but these will read the register.
    #[inline]
    fn others_matter(&self, register: Register, lanes: &Lanes) -> bool {
        register < self.program.first_temporary && lanes.0.len() < self.living
    }

    /// Before a step sets a register in all of `lanes`, one by one.
    #[inline]
    pub(super) fn unmark(&self, register: Register, lanes: &Lanes) {
        self.registers
            .unmark(register, lanes, self.others_matter(register, lanes));
    }

    /// The row in which a step gives all of `lanes` values that have no marks.
    #[inline]
    pub(super) fn output(&self, register: Register, lanes: &Lanes) -> &'a [Cell<u64>] {
        let others_matter = self.others_matter(register, lanes);
        self.registers.unmark(register, lanes, others_matter);
        self.registers.row_to_set(register, others_matter)
    }

    #[inline]
    pub(super) fn fill(&self, register: Register, lanes: &Lanes, value: u64) {
        if self.others_matter(register, lanes) && self.registers.same(register) != Some(value) {
            let row = self.output(register, lanes);
            lanes.each(|lane| row[lane].set(value));
        } else {
            self.registers.set_all(register, value);
        }
    }

    /// One operation for one lane, with all that marks and observers need.
    pub(super) fn compute_one(
        &mut self,
        lane: usize,
        operation: Operation,
        inputs: [Marked; 3],
    ) -> Marked {
        let operands = [inputs[0].0, inputs[1].0, inputs[2].0];
        let (result, is_unusual) = operation.apply(operands);
        let decides =
            |&(value, mark): &Marked| mark == Mark::NONE && operation.is_decided_by(value);
        let mut mark = match operation {
            Operation::Select => inputs[0]
                .1
                .max(inputs[if operands[0] != 0 { 1 } else { 2 }].1),
            _ if inputs.iter().any(decides) => Mark::NONE,
            _ => inputs[0].1.max(inputs[1].1).max(inputs[2].1),
        };
        if is_unusual {
            let event = Event::Unusual {
                operation,
                operands,
                result,
                is_inherited: mark.tier() == Tier::Undefined,
            };
            let own = self.tell(lane, event);
            // The first cause of its tier stays.
            if mark == Mark::NONE || own.tier() > mark.tier() || !mark.lasts() {
                mark = mark.max(own);
            }
        }
        let may_be_float = operation.gives_float() || operation == Operation::Select;
        if mark.tier() == Tier::Fleeting && (!may_be_float || f64::from_bits(result).is_finite()) {
            mark = if operation.gives_float() {
                self.tell(lane, Event::Absorbed(mark))
            } else {
                Mark::NONE
            };
        }
        (result, mark)
    }
}
