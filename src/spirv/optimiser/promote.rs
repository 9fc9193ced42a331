//! Splits variables into slots, and keeps what those hold as values.

use rspirv::spirv::{Decoration, StorageClass};

use super::code::NO_ID;
use super::effects::is_plain;
use super::instructions::can_be_in_slot;
use super::walker::{Meaning, Place, Slot, Walker};
use crate::spirv::binary::Id;
use crate::spirv::ir::Instruction;

/// A larger variable stays in memory, since every join looks at every slot.
const MOST_SLOTS: usize = 1024;

impl Walker<'_, '_> {
    /// The parts that a value of `ty` is split into. A vector stays whole.
    fn split(&self, ty: Id) -> Option<u32> {
        let code = &*self.builder.code;
        code.part_count(ty).filter(|&count| {
            !code.is_vector(ty) && (count == 0 || code.part_type(ty, count - 1).is_some())
        })
    }

    fn part(&self, ty: Id, part: u32) -> Id {
        self.builder.code.part_type(ty, part).unwrap_or(NO_ID)
    }

    /// Of the first `parts` parts of `ty`. It stops counting soon after the limit.
    fn slots_before(&self, ty: Id, parts: u32) -> usize {
        if self.source.index.inner_type(ty).is_some() {
            return self
                .slot_count(self.part(ty, 0))
                .saturating_mul(parts as usize);
        }
        let mut count = 0usize;
        for part in 0..parts {
            if count <= MOST_SLOTS {
                count = count.saturating_add(self.slot_count(self.part(ty, part)));
            }
        }
        count
    }

    pub fn slot_count(&self, ty: Id) -> usize {
        self.split(ty)
            .map_or(1, |parts| self.slots_before(ty, parts).max(1))
    }

    fn add_slots(&mut self, ty: Id, variable: Id) {
        match self.split(ty) {
            Some(parts @ 1..) => {
                (0..parts).for_each(|part| self.add_slots(self.part(ty, part), variable))
            }
            _ => self.add_slot(ty, variable),
        }
    }

    pub fn add_slot(&mut self, ty: Id, variable: Id) {
        self.slots.push(Slot { ty, variable });
        self.held.push(NO_ID);
    }

    /// Gives whether the variable need not be in memory.
    pub fn promote(&mut self, variable: Id, initialiser: Option<Id>) -> bool {
        let index = self.source.index;
        let Some((StorageClass::Function | StorageClass::Private, ty)) = index.pointee(variable)
        else {
            return false;
        };
        let is_volatile = self.source.has_volatile_memory
            && index.is_decorated(variable, None, Decoration::Volatile);
        if is_volatile
            || self.pinned.contains(&variable)
            || self.slot_count(ty) > MOST_SLOTS
            || !can_be_in_slot(index, ty)
        {
            return false;
        }
        let place = Place {
            variable,
            first_slot: self.slots.len(),
            ty,
            component: None,
        };
        self.add_slots(ty, variable);
        self.meanings[variable.index()] = Meaning::Place(place);
        initialiser
            .into_iter()
            .for_each(|value| self.write(place, value));
        true
    }

    fn place(&self, pointer: Id) -> Option<Place> {
        match self.meanings[pointer.index()] {
            Meaning::Place(place) => Some(place),
            Meaning::Value(_) => None,
        }
    }

    /// Carries out an instruction that uses a promoted variable, and gives what its result stands for.
    pub fn access(&mut self, instruction: Instruction) -> Option<Meaning> {
        match instruction {
            Instruction::Load {
                pointer,
                memory_access,
                ..
            } if is_plain(memory_access) => Some(Meaning::Value(self.read(self.place(pointer)?))),
            Instruction::Store {
                pointer,
                object,
                memory_access,
                ..
            } if is_plain(memory_access) => {
                let (place, value) = (self.place(pointer)?, self.value(object));
                self.write(place, value);
                Some(Meaning::Value(NO_ID))
            }
            Instruction::AccessChain { base, indexes, .. }
            | Instruction::InBoundsAccessChain { base, indexes, .. } => {
                let start = self.place(base)?;
                indexes
                    .iter()
                    .try_fold(start, |place, &index| self.enter(place, index))
                    .map(Meaning::Place)
            }
            Instruction::CopyObject { operand, .. } => self.place(operand).map(Meaning::Place),
            _ => None,
        }
    }

    /// `None` if the index is not known to lie within an aggregate.
    fn enter(&mut self, place: Place, index: Id) -> Option<Place> {
        let index = self.value(index);
        if self.builder.code.is_vector(place.ty) {
            return Some(Place {
                component: Some(index),
                ..place
            });
        }
        let parts = self.split(place.ty)?;
        let part = self
            .builder
            .code
            .bits(index)
            .filter(|&part| part < u64::from(parts))? as u32;
        Some(self.inner(place, part))
    }

    fn inner(&self, place: Place, part: u32) -> Place {
        Place {
            first_slot: place.first_slot + self.slots_before(place.ty, part),
            ty: self.part(place.ty, part),
            ..place
        }
    }

    fn fixed_component(&self, ty: Id, index: Id) -> Option<u32> {
        let code = &*self.builder.code;
        code.bits(index)
            .filter(|&at| at < u64::from(code.index.components(ty).1))
            .map(|at| at as u32)
    }

    pub fn read(&mut self, place: Place) -> Id {
        if let Some(parts @ 1..) = self.split(place.ty) {
            let constituents =
                Vec::from_iter((0..parts).map(|part| self.read(self.inner(place, part))));
            return self.builder.construct(place.ty, &constituents);
        }
        let vector = self.or_undefined(place.first_slot, self.held[place.first_slot]);
        let Some(index) = place.component else {
            return vector;
        };
        let result_type = self.part(place.ty, 0);
        match self.fixed_component(place.ty, index) {
            Some(at) => self.builder.extract(result_type, vector, at),
            None => self.builder.emit(Instruction::VectorExtractDynamic {
                result_type,
                result: NO_ID,
                vector,
                index,
            }),
        }
    }

    pub fn write(&mut self, place: Place, value: Id) {
        if let Some(parts @ 1..) = self.split(place.ty) {
            for part in 0..parts {
                let inner = self.inner(place, part);
                let piece = self.builder.extract(inner.ty, value, part);
                self.write(inner, piece);
            }
            return;
        }
        self.held[place.first_slot] = match place.component {
            None => value,
            Some(index) => {
                let vector = self.read(Place {
                    component: None,
                    ..place
                });
                match self.fixed_component(place.ty, index) {
                    Some(at) => self.builder.insert(vector, at, value),
                    None => self.builder.emit(Instruction::VectorInsertDynamic {
                        result_type: place.ty,
                        result: NO_ID,
                        vector,
                        component: value,
                        index,
                    }),
                }
            }
        };
    }
}
