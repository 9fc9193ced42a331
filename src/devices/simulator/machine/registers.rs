//! The registers of all invocations, each as one row, with the marks on their values.

use std::cell::Cell;

use super::event::Mark;
use super::lanes::Lanes;
use crate::devices::simulator::program::{Program, Register};

/// A value and its mark.
pub type Marked = (u64, Mark);

/// What is known of a register as a whole.
#[derive(Default)]
struct Summary {
    /// The value of all lanes, if a step has given them one. None then has a mark.
    same: Cell<Option<u64>>,
    /// Whether the row has yet to be filled with that value. Counters and most indexes never need it.
    is_row_stale: Cell<bool>,
    /// Where this is false the row of marks means nothing, so most steps never touch it.
    has_marks: Cell<bool>,
}

pub struct RegisterFile {
    values: Vec<u64>,
    marks: Vec<u32>,
    summaries: Vec<Summary>,
    width: usize,
}

/// A step may read and write the same row, hence the cells.
#[derive(Clone, Copy)]
pub struct Registers<'a> {
    values: &'a [Cell<u64>],
    marks: &'a [Cell<u32>],
    summaries: &'a [Summary],
    width: usize,
}

impl RegisterFile {
    /// With the program's constants in place.
    pub fn new(program: &Program, width: usize) -> Self {
        let count = program.registers as usize;
        let mut file = Self {
            values: vec![0; count * width],
            marks: vec![0; count * width],
            summaries: Vec::from_iter((0..count).map(|_| Summary::default())),
            width,
        };
        let registers = file.open();
        for &(register, value) in &program.constants {
            registers.set_all(register, value);
        }
        file
    }

    /// For one workgroup, to which the marks of those before it mean nothing.
    pub fn open(&mut self) -> Registers<'_> {
        for summary in &self.summaries {
            summary.has_marks.set(false);
        }
        Registers {
            values: Cell::from_mut(&mut self.values[..]).as_slice_of_cells(),
            marks: Cell::from_mut(&mut self.marks[..]).as_slice_of_cells(),
            summaries: &self.summaries,
            width: self.width,
        }
    }
}

impl<'a> Registers<'a> {
    #[inline]
    fn summary(self, register: Register) -> &'a Summary {
        &self.summaries[register as usize]
    }

    /// For reading.
    #[inline]
    pub fn row(self, register: Register) -> &'a [Cell<u64>] {
        let row = &self.values[register as usize * self.width..][..self.width];
        let summary = self.summary(register);
        if summary.is_row_stale.get() {
            summary.is_row_stale.set(false);
            let value = summary.same.get().unwrap_or_default();
            row.iter().for_each(|cell| cell.set(value));
        }
        row
    }

    /// `others_matter` says whether the lanes that are not set must keep their values.
    #[inline]
    pub fn row_to_set(self, register: Register, others_matter: bool) -> &'a [Cell<u64>] {
        let summary = self.summary(register);
        if !others_matter {
            summary.is_row_stale.set(false);
        }
        let row = self.row(register);
        summary.same.set(None);
        row
    }

    #[inline]
    pub fn set_all(self, register: Register, value: u64) {
        let summary = self.summary(register);
        summary.has_marks.set(false);
        if summary.same.replace(Some(value)) != Some(value) {
            summary.is_row_stale.set(true);
        }
    }

    /// The value of all lanes, if it is known without a look at them that they agree and have no mark.
    #[inline]
    pub fn same(self, register: Register) -> Option<u64> {
        self.summary(register).same.get()
    }

    #[inline]
    fn marks(self, register: Register) -> &'a [Cell<u32>] {
        &self.marks[register as usize * self.width..][..self.width]
    }

    #[inline]
    pub fn has_marks(self, register: Register) -> bool {
        self.summary(register).has_marks.get()
    }

    #[inline]
    pub fn value(self, register: Register, lane: usize) -> u64 {
        let own = || self.values[register as usize * self.width + lane].get();
        self.same(register).unwrap_or_else(own)
    }

    #[inline]
    pub fn mark(self, register: Register, lane: usize) -> Mark {
        if self.has_marks(register) {
            Mark(self.marks(register)[lane].get())
        } else {
            Mark::NONE
        }
    }

    #[inline]
    pub fn get(self, register: Register, lane: usize) -> Marked {
        (self.value(register, lane), self.mark(register, lane))
    }

    #[inline(always)]
    pub fn set(self, register: Register, lane: usize, (value, mark): Marked) {
        self.row_to_set(register, true)[lane].set(value);
        if mark != Mark::NONE || self.has_marks(register) {
            self.marks_to_set(register)[lane].set(mark.0);
        }
    }

    #[inline]
    fn marks_to_set(self, register: Register) -> &'a [Cell<u32>] {
        let marks = self.marks(register);
        if !self.summary(register).has_marks.replace(true) {
            marks.iter().for_each(|mark| mark.set(0));
        }
        marks
    }

    /// Gives each of these lanes of `to`, whose row has just been set, the graver of its own mark and that in `from`.
    #[inline]
    pub fn hand_on_marks(self, from: Register, to: Register, lanes: &Lanes) {
        if !self.is_marked_in(from, lanes) {
            return;
        }
        lanes.each_pair(self.marks_to_set(to), self.marks(from), |to, from| {
            to.set(to.get().max(from.get()))
        });
    }

    /// Whether one of these lanes has a mark that is wanted. It looks at all, which can be vectorised.
    #[inline]
    pub fn has_mark_that(
        self,
        register: Register,
        lanes: &Lanes,
        is_wanted: impl Fn(Mark) -> bool,
    ) -> bool {
        if !self.has_marks(register) {
            return false;
        }
        let marks = self.marks(register);
        let is_wanted = |mark: &Cell<u32>| is_wanted(Mark(mark.get()));
        match lanes.as_range() {
            Some(range) => marks[range]
                .iter()
                .fold(false, |any, mark| any | is_wanted(mark)),
            None => lanes.iter().any(|lane| is_wanted(&marks[lane])),
        }
    }

    #[inline]
    pub fn is_marked_in(self, register: Register, lanes: &Lanes) -> bool {
        self.has_mark_that(register, lanes, |mark| mark != Mark::NONE)
    }

    /// The value that all these lanes hold, if they agree and none has a mark.
    #[inline]
    pub fn common(self, register: Register, lanes: &Lanes) -> Option<u64> {
        if let Some(value) = self.same(register) {
            return Some(value);
        }
        let row = self.row(register);
        let first = row[usize::from(lanes.0[0])].get();
        let agree = match lanes.as_range() {
            Some(range) => {
                row[range]
                    .iter()
                    .fold(0, |bits, value| bits | value.get() ^ first)
                    == 0
            }
            None => lanes.iter().all(|lane| row[lane].get() == first),
        };
        (agree && !self.is_marked_in(register, lanes)).then_some(first)
    }

    /// `others_matter` says whether any lane but these will read the register.
    #[inline]
    pub fn unmark(self, register: Register, lanes: &Lanes, others_matter: bool) {
        if !others_matter {
            self.summary(register).has_marks.set(false);
        } else if self.has_marks(register) {
            lanes
                .iter()
                .for_each(|lane| self.marks(register)[lane].set(0));
        }
    }
}
