//! The registers of all invocations, each as one row, with the marks on their values.

use std::cell::Cell;

use super::event::Mark;
use super::lanes::Lanes;
use crate::devices::simulator::program::{Program, Register};

/// A value and its mark.
pub type Marked = (u64, Mark);

pub struct RegisterFile {
    values: Vec<u64>,
    marks: Vec<u32>,
    has_marks: Vec<bool>,
    width: usize,
}

/// A step may read and write the same row, hence the cells.
#[derive(Clone, Copy)]
pub struct Registers<'a> {
    values: &'a [Cell<u64>],
    marks: &'a [Cell<u32>],
    /// Where this is false the row of marks means nothing, so most steps never touch it.
    has_marks: &'a [Cell<bool>],
    width: usize,
}

impl RegisterFile {
    /// With the program's constants in place.
    pub fn new(program: &Program, width: usize) -> Self {
        let count = program.registers as usize;
        let mut values = vec![0; count * width];
        for &(register, value) in &program.constants {
            values[register as usize * width..][..width].fill(value);
        }
        Self {
            values,
            marks: vec![0; count * width],
            has_marks: vec![false; count],
            width,
        }
    }

    /// For one workgroup, to which the marks of those before it mean nothing.
    pub fn open(&mut self) -> Registers<'_> {
        self.has_marks.fill(false);
        Registers {
            values: Cell::from_mut(&mut self.values[..]).as_slice_of_cells(),
            marks: Cell::from_mut(&mut self.marks[..]).as_slice_of_cells(),
            has_marks: Cell::from_mut(&mut self.has_marks[..]).as_slice_of_cells(),
            width: self.width,
        }
    }
}

impl<'a> Registers<'a> {
    #[inline]
    pub fn row(self, register: Register) -> &'a [Cell<u64>] {
        &self.values[register as usize * self.width..][..self.width]
    }

    #[inline]
    fn marks(self, register: Register) -> &'a [Cell<u32>] {
        &self.marks[register as usize * self.width..][..self.width]
    }

    #[inline]
    pub fn has_marks(self, register: Register) -> bool {
        self.has_marks[register as usize].get()
    }

    #[inline]
    pub fn value(self, register: Register, lane: usize) -> u64 {
        self.values[register as usize * self.width + lane].get()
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
        self.values[register as usize * self.width + lane].set(value);
        if mark != Mark::NONE && !self.has_marks[register as usize].replace(true) {
            self.marks(register).iter().for_each(|mark| mark.set(0));
        }
        if self.has_marks(register) {
            self.marks(register)[lane].set(mark.0);
        }
    }

    #[inline]
    pub fn is_marked_in(self, register: Register, lanes: &Lanes) -> bool {
        self.has_marks(register)
            && lanes
                .iter()
                .any(|lane| self.marks(register)[lane].get() != 0)
    }

    /// The value that all these lanes hold, if they agree and none has a mark.
    #[inline]
    pub fn common(self, register: Register, lanes: &Lanes) -> Option<u64> {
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

    #[inline]
    pub fn fill(self, register: Register, lanes: &Lanes, value: u64) {
        let row = self.row(register);
        match lanes.as_range() {
            Some(range) => {
                for cell in &row[range] {
                    cell.set(value);
                }
            }
            None => {
                for lane in lanes.iter() {
                    row[lane].set(value);
                }
            }
        }
    }

    /// `others_matter` says whether any lane but these will read the register.
    #[inline]
    pub fn unmark(self, register: Register, lanes: &Lanes, others_matter: bool) {
        if !others_matter {
            self.has_marks[register as usize].set(false);
        } else if self.has_marks(register) {
            lanes
                .iter()
                .for_each(|lane| self.marks(register)[lane].set(0));
        }
    }
}
