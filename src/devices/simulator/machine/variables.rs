//! Runs the steps that index, read and write the variables of one invocation.

use super::event::{Event, Mark, Use};
use super::lanes::Lanes;
use super::registers::Marked;
use super::state::Machine;
use crate::devices::simulator::address::{self, NOWHERE};
use crate::devices::simulator::number::signed;
use crate::devices::simulator::program::{Indexing, Name, Register};

/// The register that an offset from an `Index` step picks.
fn chosen(choices: &[Register], offset: u64) -> Option<Register> {
    choices
        .get(offset.wrapping_sub(address::start(0)) as usize)
        .copied()
}

impl Machine<'_> {
    #[inline]
    pub(super) fn noticed(&mut self, lane: usize, name: Name, (value, mark): Marked) -> Marked {
        if mark == Mark::UNSET {
            (value, self.tell(lane, Event::UnsetRead(name)))
        } else {
            (value, mark)
        }
    }

    /// With the name of a variable, it may be unset.
    #[inline]
    pub(super) fn copy(&mut self, name: Option<Name>, from: Register, to: Register, lanes: &Lanes) {
        let registers = self.registers;
        if let Some(value) = registers.same(from) {
            return self.fill(to, lanes, value);
        }
        let source = registers.row(from);
        let row = self.output(to, lanes);
        lanes.each_pair(row, source, |to, from| to.set(from.get()));
        registers.hand_on_marks(from, to, lanes);
        if let Some(name) = name
            && registers.has_mark_that(to, lanes, |mark| mark == Mark::UNSET)
        {
            for lane in lanes.iter() {
                registers.set(to, lane, self.noticed(lane, name, registers.get(to, lane)));
            }
        }
    }

    #[inline(never)]
    pub(super) fn index(
        &mut self,
        indexing: Indexing,
        [base, index]: [Register; 2],
        output: Register,
        lanes: &Lanes,
    ) {
        let registers = self.registers;
        let fits = |index| {
            let index = signed(index, indexing.bits) as u64;
            indexing
                .length
                .is_none_or(|length| index < u64::from(length))
        };
        let moved =
            |base, index| address::advance(base, signed(index, indexing.bits), indexing.stride);
        // A loop's counter is the same in all lanes, and most indexes are counters.
        if let Some(base) = registers.common(base, lanes)
            && let Some(index) = registers.common(index, lanes).filter(|&it| fits(it))
        {
            return self.fill(output, lanes, moved(base, index));
        }
        if !registers.has_marks(base) && !registers.has_marks(index) {
            let (bases, indexes) = (registers.row(base), registers.row(index));
            if indexing.length.is_none() || lanes.iter().all(|lane| fits(indexes[lane].get())) {
                let row = self.output(output, lanes);
                return lanes
                    .each(|lane| row[lane].set(moved(bases[lane].get(), indexes[lane].get())));
            }
        }
        self.unmark(output, lanes);
        for lane in lanes.iter() {
            let ((base, base_mark), (index, mut mark)) =
                (registers.get(base, lane), registers.get(index, lane));
            self.used(lane, mark, Use::Index);
            let index = signed(index, indexing.bits);
            let mut moved = address::advance(base, index, indexing.stride);
            if let Some(length) = indexing
                .length
                .filter(|&length| index as u64 >= u64::from(length))
            {
                let name = indexing.name;
                let own = self.tell(
                    lane,
                    Event::BadIndex {
                        name,
                        index,
                        length,
                        is_scratch: indexing.is_scratch,
                    },
                );
                (moved, mark) = (NOWHERE, if mark.excuses() { mark } else { own });
            }
            registers.set(output, lane, (moved, mark.max(base_mark)));
        }
    }

    pub(super) fn pick(
        &mut self,
        name: Name,
        offset: Register,
        choices: &[Register],
        output: Register,
        lanes: &Lanes,
    ) {
        let registers = self.registers;
        if let Some(choice) = registers
            .common(offset, lanes)
            .and_then(|offset| chosen(choices, offset))
            && choice != output
        {
            return self.copy(Some(name), choice, output, lanes);
        }
        self.unmark(output, lanes);
        for lane in lanes.iter() {
            let (offset, offset_mark) = registers.get(offset, lane);
            let found = chosen(choices, offset).map(|choice| registers.get(choice, lane));
            let (value, mark) = self.noticed(lane, name, found.unwrap_or_default());
            registers.set(output, lane, (value, mark.max(offset_mark)));
        }
    }

    pub(super) fn place(
        &mut self,
        [offset, value]: [Register; 2],
        choices: &[Register],
        lanes: &Lanes,
    ) {
        let registers = self.registers;
        if let Some(choice) = registers
            .common(offset, lanes)
            .and_then(|offset| chosen(choices, offset))
            && choice != value
        {
            return self.copy(None, value, choice, lanes);
        }
        for lane in lanes.iter() {
            let (offset, offset_mark) = registers.get(offset, lane);
            self.used(lane, offset_mark, Use::Destination);
            if let Some(choice) = chosen(choices, offset) {
                registers.set(choice, lane, registers.get(value, lane));
            }
        }
    }
}
