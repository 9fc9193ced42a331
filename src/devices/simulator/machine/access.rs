//! Runs loads, stores and atomic operations. A read outside a resource gives zero, and such a write is dropped.

use super::event::{At, Event, Holder, Mark, Position, Touch, Use, Visitor};
use super::lanes::Lanes;
use super::memory::Store;
use super::registers::Marked;
use super::state::Machine;
use crate::devices::simulator::address::{self, NOWHERE};
use crate::devices::simulator::number::{Float, FloatOp, Operation, Primitive};
use crate::devices::simulator::program::{Access, Array, Atomic, Name, Register, Update};

/// One scalar of an access.
#[derive(Clone, Copy)]
pub(super) struct Spot<'a> {
    pub access: &'a Access,
    pub address: Marked,
    pub offset: i64,
    pub primitive: Primitive,
    pub atomic: Option<&'a Atomic>,
    pub is_collective: bool,
}

impl<'a> Spot<'a> {
    #[inline]
    pub fn new(access: &'a Access, address: Marked, (offset, primitive): (u32, Primitive)) -> Self {
        Self {
            access,
            address,
            offset: address::offset(address.0) + i64::from(offset),
            primitive,
            atomic: None,
            is_collective: false,
        }
    }

    #[inline]
    fn place(&self) -> (Name, Position) {
        match self.access.array {
            Some(Array {
                name,
                start,
                strides,
            }) => (
                name,
                Position::Element(self.offset - i64::from(start), strides),
            ),
            None => (self.access.name, Position::Byte(self.offset)),
        }
    }

    /// It must lie inside the store.
    #[inline]
    fn read_in(&self, store: &Store) -> Touch<'a> {
        let (name, position) = self.place();
        Touch {
            holder: store.origin.0,
            offset: store.origin.1 + self.offset as usize,
            size: self.primitive.size(),
            name,
            position,
            writes: false,
            is_unchanged: false,
            class: store.class,
            coherence: self.access.coherence,
            atomic: self.atomic,
            is_collective: self.is_collective,
        }
    }
}

impl Machine<'_> {
    /// Tells of the access, and gives its offset in its store; or else the mark of what it fails to read.
    #[inline]
    fn reach(&mut self, lane: usize, spot: &Spot, written: Option<u64>) -> Result<usize, Mark> {
        let writes = written.is_some();
        let (store, size) = (self.memory.at(spot.address.0), spot.primitive.size());
        let holder = store.holder;
        let Some(offset) = store.holds(spot.offset, size) else {
            return Err(self.miss(lane, spot, holder, writes));
        };
        if store.is_watched {
            let touch = Touch {
                writes,
                is_unchanged: written.is_some_and(|bits| bits == store.read(offset, size)),
                ..spot.read_in(store)
            };
            let site = self.site;
            self.observer.observe(
                At { site, lane },
                Event::Touched(touch, &Visitor::alone(lane)),
            );
        }
        Ok(offset)
    }

    #[cold]
    fn miss(&mut self, lane: usize, spot: &Spot, holder: Holder, writes: bool) -> Mark {
        // What led there has been told of already.
        if address::region(spot.address.0) == address::region(NOWHERE) || spot.address.1.excuses() {
            return spot.address.1;
        }
        let (name, position) = spot.place();
        let event = Event::Outside {
            name,
            holder,
            position,
            writes,
        };
        self.tell(lane, event)
    }

    #[inline]
    pub(super) fn read(&mut self, lane: usize, spot: &Spot) -> Marked {
        let offset = match self.reach(lane, spot, None) {
            Ok(offset) => offset,
            Err(mark) => return (0, mark),
        };
        let (store, size) = (self.memory.at(spot.address.0), spot.primitive.size());
        let value = spot.primitive.decode(store.read(offset, size));
        let mark = store.mark(offset, size);
        let (value, mark) = self.noticed(lane, spot.access.name, (value, mark));
        (value, mark.max(spot.address.1))
    }

    /// Tells of many reads at once, whose distances count from `start`, the first byte of a store. Gives false, and
    /// tells nothing, if one of them is outside it.
    #[inline]
    pub(super) fn reach_all(
        &mut self,
        start: &Spot,
        readers: impl Iterator<Item = Visitor>,
    ) -> bool {
        self.readers.clear();
        self.readers.extend(readers);
        let store = self.memory.at(start.address.0);
        let furthest = self.readers.iter().map(|reader| reader.distance).max();
        let are_inside = furthest <= store.bytes.len().checked_sub(start.primitive.size());
        if are_inside && store.is_watched {
            let at = At {
                site: self.site,
                lane: 0,
            };
            self.observer
                .observe(at, Event::Touched(start.read_in(store), &self.readers));
        }
        are_inside
    }

    /// After [`Self::reach_all`], gives `take` each reader's number, its lane and what it reads.
    #[inline]
    pub(super) fn read_values(&mut self, start: &Spot, mut take: impl FnMut(usize, usize, u64)) {
        let store = self.memory.at(start.address.0);
        macro_rules! each_of {
            ($primitive:expr) => {
                for (number, reader) in self.readers.iter().enumerate() {
                    let stored = store.read(reader.distance, $primitive.size());
                    take(number, reader.lane, $primitive.decode(stored));
                }
            };
        }
        // The common types get a loop of their own.
        match start.primitive {
            Primitive::WORD => each_of!(Primitive::WORD),
            Primitive::Float(Float::Single) => each_of!(Primitive::Float(Float::Single)),
            Primitive::Float(Float::Half) => each_of!(Primitive::Float(Float::Half)),
            other => each_of!(other),
        }
    }

    /// The same for those that read a mark.
    #[inline]
    pub(super) fn read_marks(&mut self, start: &Spot, mut take: impl FnMut(usize, usize, Mark)) {
        let (store, size) = (self.memory.at(start.address.0), start.primitive.size());
        if store.marks.is_empty()
            || self
                .readers
                .iter()
                .all(|it| store.mark(it.distance, size) == Mark::NONE)
        {
            return;
        }
        for number in 0..self.readers.len() {
            let Visitor { lane, distance } = self.readers[number];
            let mark = self.memory.at(start.address.0).mark(distance, size);
            take(
                number,
                lane,
                self.noticed(lane, start.access.name, (0, mark)).1,
            );
        }
    }

    #[inline]
    pub(super) fn write(&mut self, lane: usize, spot: &Spot, value: Marked) {
        if self.helpers[lane] {
            return;
        }
        self.used(lane, spot.address.1, Use::Destination);
        let stored = spot.primitive.encode(value.0);
        let Ok(offset) = self.reach(lane, spot, Some(stored)) else {
            return;
        };
        let (store, size) = (self.memory.at(spot.address.0), spot.primitive.size());
        store.write(offset, size, stored);
        match store.marks.get_mut(offset..offset + size) {
            Some(marks) => {
                marks.fill(value.1);
                if let Some(handed_on) = &mut store.handed_on {
                    handed_on.insert(offset, spot.primitive);
                    self.hand_out(lane, spot.primitive, value);
                }
            }
            None => {
                self.memory.mirror(spot.address.0, offset, size);
                self.hand_out(lane, spot.primitive, value);
            }
        }
    }

    #[inline(never)]
    pub(super) fn load(
        &mut self,
        access: &Access,
        address: Register,
        outputs: &[Register],
        lanes: &Lanes,
    ) {
        let registers = self.registers;
        let first = usize::from(lanes.0[0]);
        // Settings are read in this way, and they are most of all loads.
        let is_common = registers
            .common(address, lanes)
            .is_some_and(|common| !self.memory.at(common).is_watched);
        for (&field, &output) in access.fields.iter().zip(outputs) {
            let spot = |lane| Spot::new(access, registers.get(address, lane), field);
            if is_common && let (value, Mark::NONE) = self.read(first, &spot(first)) {
                self.fill(output, lanes, value);
                continue;
            }
            if self.load_at_once(access, address, field, output, lanes) {
                continue;
            }
            self.unmark(output, lanes);
            for lane in lanes.iter() {
                registers.set(output, lane, self.read(lane, &spot(lane)));
            }
        }
    }

    /// Gives false, and does nothing, unless all lanes read inside one store by addresses that have no mark.
    #[inline]
    fn load_at_once(
        &mut self,
        access: &Access,
        address: Register,
        (offset, primitive): (u32, Primitive),
        output: Register,
        lanes: &Lanes,
    ) -> bool {
        let registers = self.registers;
        if registers.has_marks(address) {
            return false;
        }
        let addresses = registers.row(address);
        let start = address::start(address::region(addresses[usize::from(lanes.0[0])].get()));
        let origin = start.wrapping_sub(offset.into());
        let reader = |lane: usize| Visitor {
            lane,
            distance: addresses[lane].get().wrapping_sub(origin) as usize,
        };
        let start = Spot::new(access, (start, Mark::NONE), (0, primitive));
        if !self.reach_all(&start, lanes.iter().map(reader)) {
            return false;
        }
        let row = self.output(output, lanes);
        self.read_values(&start, |_, lane, value| row[lane].set(value));
        self.read_marks(&start, |_, lane, mark| {
            registers.set(output, lane, (row[lane].get(), mark))
        });
        true
    }

    #[inline(never)]
    pub(super) fn store(
        &mut self,
        access: &Access,
        address: Register,
        values: &[Register],
        lanes: &Lanes,
    ) {
        let registers = self.registers;
        for lane in lanes.iter() {
            for (&field, &value) in access.fields.iter().zip(values) {
                let spot = Spot::new(access, registers.get(address, lane), field);
                self.write(lane, &spot, registers.get(value, lane));
            }
        }
    }

    #[inline(never)]
    pub(super) fn atomic(
        &mut self,
        atomic: &Atomic,
        inputs: [Register; 3],
        output: Register,
        lanes: &Lanes,
    ) {
        let registers = self.registers;
        let mut order = lanes.clone();
        if self.program.reverses_atomics {
            order.0.reverse();
        }
        for lane in order.iter() {
            let [address, value, comparator] = inputs.map(|input| registers.get(input, lane));
            let spot = Spot {
                atomic: Some(atomic),
                ..Spot::new(&atomic.access, address, atomic.access.fields[0])
            };
            let old = if atomic.update == Update::Store {
                Marked::default()
            } else {
                self.read(lane, &spot)
            };
            let new = match atomic.update {
                Update::None => None,
                Update::Store | Update::Exchange => Some(value),
                Update::CompareExchange => {
                    (old.0 == comparator.0).then_some((value.0, value.1.max(old.1)))
                }
                Update::Combine(operation) => {
                    Some(self.compute_one(lane, operation, [old, value, value]))
                }
            };
            new.into_iter().for_each(|new| self.write(lane, &spot, new));
            registers.set(output, lane, old);
        }
    }

    pub(super) fn array_length(
        &mut self,
        stride: u32,
        address: Register,
        output: Register,
        lanes: &Lanes,
    ) {
        for lane in lanes.iter() {
            let (address, mark) = self.registers.get(address, lane);
            let rest = self.memory.at(address).bytes.len() as i64 - address::offset(address);
            self.registers
                .set(output, lane, (rest.max(0) as u64 / u64::from(stride), mark));
        }
    }

    /// Rounds a float as a store of `primitive` will, so that an overflow there is seen.
    pub(super) fn narrowed(&mut self, lane: usize, primitive: Primitive, value: Marked) -> Marked {
        match primitive {
            Primitive::Float(format) if primitive.is_non_finite(value.0) => {
                self.compute_one(lane, Operation::Float(FloatOp::Convert, format), [value; 3])
            }
            _ => value,
        }
    }
}
