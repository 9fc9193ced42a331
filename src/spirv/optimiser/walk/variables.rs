//! Splits locals into slots, and carries out their loads and stores on what the slots hold.

use rspirv::spirv::{Decoration, StorageClass};

use super::demotions::{Instance, VariablePart};
use super::walker::{
    LocalPointer, Meaning, PendingIndex, Piece, SlotKey, SlotKind, ValueSlot, Walker,
};
use crate::spirv::binary::Id;
use crate::spirv::ir::Instruction;
use crate::spirv::optimiser::decorations::DecorationSet;
use crate::spirv::optimiser::effects::is_plain;
use crate::spirv::optimiser::input::can_be_carried;
use crate::spirv::optimiser::input::tree::{Local, LocalKind};
use crate::spirv::optimiser::ssa::{Origin, Shape};
use crate::spirv::optimiser::table::Key;

/// A local whose slots are being added.
#[derive(Clone, Copy)]
struct Opening<'d> {
    owner: Instance,
    first: SlotKey,
    in_memory: &'d [VariablePart],
}

impl Walker<'_, '_> {
    pub fn open(&mut self, local: Local) {
        let opening = Opening {
            owner: Instance {
                calls: self.calls,
                variable: local.id,
            },
            first: self.slots.next_key(),
            in_memory: &[],
        };
        let ty = match local.kind {
            LocalKind::Variable {
                initialiser,
                is_assigned_once,
            } => {
                return self.open_variable(opening, initialiser, is_assigned_once);
            }
            LocalKind::Carrier { ty } => ty,
            LocalKind::Flag => self.out.ssa.boolean_type(),
        };
        self.add_slot(opening, SlotKind::Value, ty);
        self.point_at(opening, ty);
    }

    fn open_variable(&mut self, opening: Opening, initialiser: Option<Id>, is_assigned_once: bool) {
        let index = self.input.index;
        let variable = opening.owner.variable;
        let Some(Shape::Pointer { class, pointee: ty }) =
            index.type_of(variable).map(|it| self.out.ssa.shape(it))
        else {
            return;
        };
        let demotion = self
            .demotions
            .of(opening.owner)
            .cloned()
            .unwrap_or_default();
        let is_volatile = self.input.globals.has_volatile_memory
            && index.is_decorated(variable, None, Decoration::Volatile);
        let shape = self.out.ssa.shape(ty);
        let is_simple = matches!(shape, Shape::Scalar(_) | Shape::Vector { .. });
        if demotion.escapes || is_volatile || !(is_simple || can_be_carried(index, ty)) {
            if class == StorageClass::Function {
                self.keep_as_it_is(variable, ty, initialiser);
            }
            return;
        }
        let opening = Opening {
            in_memory: &demotion.in_memory,
            ..opening
        };
        // Such an array is mostly a table, or an argument. Splitting it would only be undone.
        let stays_whole = is_assigned_once
            && matches!(
                shape,
                Shape::Array {
                    length: Some(_),
                    ..
                }
            );
        if stays_whole && demotion.in_memory.is_empty() {
            self.add_slot(opening, SlotKind::Value, ty);
        } else {
            self.add_slots(opening, ty);
        }
        let piece = self.point_at(opening, ty);
        if let Some(value) = initialiser {
            self.write(piece, value);
        }
    }

    fn point_at(&mut self, opening: Opening, ty: Id) -> Piece {
        let base = Piece {
            first: opening.first,
            ty,
        };
        self.meanings[opening.owner.variable] = Meaning::Pointer(LocalPointer {
            base,
            indexes: None,
        });
        base
    }

    fn next_leaf(&self, opening: Opening) -> u32 {
        (self.slots.len() - opening.first.position()) as u32
    }

    fn add_slot(&mut self, opening: Opening, kind: SlotKind, ty: Id) {
        let leaf = self.next_leaf(opening);
        let owner = opening.owner;
        self.slots.push(ValueSlot {
            kind,
            ty,
            owner,
            leaf,
        });
        self.held.push(None);
    }

    fn add_slots(&mut self, opening: Opening, ty: Id) {
        let ssa = &*self.out.ssa;
        let shape = ssa.shape(ty);
        let leaves = ssa.leaves(ty);
        let splits = ssa.splits(ty);
        let first_leaf = self.next_leaf(opening);
        let cannot_split = matches!(
            shape,
            Shape::Array { .. } | Shape::Structure { members: [_, ..] }
        ) && !splits;
        if cannot_split || opening.in_memory.contains(&VariablePart { first_leaf, ty }) {
            let version = self.out.new_version();
            self.add_slot(opening, SlotKind::Storage(version), ty);
            // The pieces that follow keep their positions. Nothing follows the whole of a local.
            let is_whole = first_leaf == 0
                && self
                    .input
                    .index
                    .pointee(opening.owner.variable)
                    .is_some_and(|it| it.1 == ty);
            for _ in 1..if is_whole { 1 } else { leaves } {
                self.add_slot(opening, SlotKind::Covered, ty);
            }
        } else if splits {
            for part in (0..shape.part_count().unwrap_or(0)).filter_map(|it| shape.part(it)) {
                self.add_slots(opening, part);
            }
        } else {
            self.add_slot(opening, SlotKind::Value, ty);
        }
    }

    fn local_pointer(&self, id: Id) -> Option<LocalPointer> {
        match self.meanings[id] {
            Meaning::Pointer(pointer) => Some(pointer),
            Meaning::Value(_) => None,
        }
    }

    fn slot_of_carrier(&self, carrier: Id) -> SlotKey {
        self.local_pointer(carrier)
            .expect("a carrier is opened before it is used")
            .base
            .first
    }

    pub fn set_carrier(&mut self, carrier: Id, value: Id) {
        let slot = self.slot_of_carrier(carrier);
        self.held[slot] = Some(value);
    }

    pub fn carried(&mut self, carrier: Id) -> Id {
        let slot = self.slot_of_carrier(carrier);
        self.or_undefined(slot, self.held[slot])
    }

    /// Carries out an instruction that takes a pointer into a local. Gives `None` for any other.
    pub fn access_local(&mut self, instruction: Instruction) -> Option<()> {
        match instruction {
            Instruction::Load {
                result_type,
                result,
                pointer,
                memory_access,
                ..
            } if is_plain(memory_access) => {
                let value = self.load(self.local_pointer(pointer)?, result_type);
                self.forward(result, value);
            }
            Instruction::Store {
                pointer,
                object,
                memory_access,
                ..
            } if is_plain(memory_access) => {
                let target = self.local_pointer(pointer)?;
                let (_, ty) = self.input.index.pointee(pointer)?;
                let value = self.value(object);
                self.store(target, ty, value);
            }
            Instruction::AccessChain {
                result,
                base,
                indexes,
                ..
            }
            | Instruction::InBoundsAccessChain {
                result,
                base,
                indexes,
                ..
            } => {
                let mut pointer = self.local_pointer(base)?;
                for &index in indexes {
                    let value = self.value(index);
                    if let Some(unrolling) = &mut self.unrolling {
                        unrolling.frees_memory |= value != index && self.out.ssa.is_constant(value);
                    }
                    pointer = self.enter(pointer, value);
                }
                self.meanings[result] = Meaning::Pointer(pointer);
            }
            Instruction::CopyObject {
                result, operand, ..
            } => {
                self.meanings[result] = Meaning::Pointer(self.local_pointer(operand)?);
            }
            _ => return None,
        }
        Some(())
    }

    fn enter(&mut self, pointer: LocalPointer, index: Id) -> LocalPointer {
        let LocalPointer { base, indexes } = pointer;
        if indexes.is_none()
            && !self.is_leaf(base)
            && let Some(count) = self.out.ssa.shape(base.ty).part_count()
            && let Some(position) = self.out.ssa.index_below(index, count)
            && let Some(base) = self.part(base, position)
        {
            return LocalPointer { base, indexes };
        }
        let indexes = Some(self.indexes.push(PendingIndex {
            earlier: indexes,
            value: index,
        }));
        LocalPointer { base, indexes }
    }

    /// Gives one part of a piece that is split.
    fn part(&self, whole: Piece, position: u32) -> Option<Piece> {
        let ssa = &*self.out.ssa;
        let shape = ssa.shape(whole.ty);
        let ty = shape.part(position)?;
        let before = match shape {
            Shape::Structure { members } => members[..position as usize]
                .iter()
                .map(|&it| ssa.leaves(it))
                .sum(),
            _ => position * ssa.leaves(ty),
        };
        let first = SlotKey::at(whole.first.position() + before as usize);
        Some(Piece { first, ty })
    }

    fn parts(&self, whole: Piece) -> Vec<Piece> {
        let count = self.out.ssa.shape(whole.ty).part_count().unwrap_or(0);
        (0..count)
            .filter_map(|position| self.part(whole, position))
            .collect()
    }

    fn pending_indexes(&self, pointer: LocalPointer) -> Vec<Id> {
        let keys = std::iter::successors(pointer.indexes, |&key| self.indexes[key].earlier);
        let mut values =
            Vec::from_iter(keys.map(|key| self.out.ssa.resolved(self.indexes[key].value)));
        values.reverse();
        values
    }

    fn is_storage(&self, piece: Piece) -> bool {
        self.is_leaf(piece) && self.slots[piece.first].kind != SlotKind::Value
    }

    fn read(&mut self, piece: Piece) -> Id {
        if self.is_storage(piece) {
            self.load_from_storage(piece.first, &[], piece.ty)
        } else if self.is_leaf(piece) {
            self.or_undefined(piece.first, self.held[piece.first])
        } else {
            let parts = Vec::from_iter(self.parts(piece).into_iter().map(|part| self.read(part)));
            self.out.construct(piece.ty, &parts)
        }
    }

    fn write(&mut self, piece: Piece, value: Id) {
        if self.is_storage(piece) {
            self.replace_storage(piece.first, value);
        } else if self.is_leaf(piece) {
            self.held[piece.first] = Some(value);
        } else {
            for (position, part) in (0..).zip(self.parts(piece)) {
                let extracted = self.out.extract(part.ty, value, position);
                self.write(part, extracted);
            }
        }
    }

    fn load(&mut self, pointer: LocalPointer, ty: Id) -> Id {
        let base = pointer.base;
        if pointer.indexes.is_none() {
            return self.read(base);
        }
        let indexes = self.pending_indexes(pointer);
        if self.is_storage(base) {
            return self.load_from_storage(base.first, &indexes, ty);
        }
        let is_demoted = self
            .demotions
            .is_in_memory(self.slots[base.first].owner, self.part_of_variable(base));
        let found = (!is_demoted).then(|| {
            let whole = self.read(base);
            self.index_value(whole, &indexes, ty)
        });
        found.flatten().unwrap_or_else(|| {
            self.demote(base);
            self.out
                .ssa
                .new_value(Some(ty), Origin::Placeholder, DecorationSet::NONE)
        })
    }

    /// Gives the part of a value that `indexes` lead to, if that takes no memory of the function's own.
    fn index_value(&mut self, value: Id, indexes: &[Id], result_type: Id) -> Option<Id> {
        let Some((&index, rest)) = indexes.split_first() else {
            return Some(value);
        };
        let shape = self.out.ssa.shape_of(value);
        match self.out.ssa.index_below(index, shape.part_count()?) {
            Some(position) => {
                let part = self.out.extract(shape.part(position)?, value, position);
                self.index_value(part, rest, result_type)
            }
            None if shape.is_vector() && self.is_known_to_driver(index) => {
                Some(self.out.emit(|result| Instruction::VectorExtractDynamic {
                    result_type,
                    result,
                    vector: value,
                    index,
                }))
            }
            None => self.load_from_original(value, indexes, result_type),
        }
    }

    fn store(&mut self, pointer: LocalPointer, ty: Id, value: Id) {
        let base = pointer.base;
        if pointer.indexes.is_none() {
            return self.write(base, value);
        }
        let indexes = self.pending_indexes(pointer);
        if self.is_storage(base) {
            return self.store_in_storage(base.first, &indexes, ty, value);
        }
        let (Shape::Vector { count, .. }, &[index]) = (self.out.ssa.shape(base.ty), &indexes[..])
        else {
            return self.demote(base);
        };
        if !self.is_known_to_driver(index) {
            return self.demote(base);
        }
        let vector = self.read(base);
        self.held[base.first] = Some(match self.out.ssa.index_below(index, count) {
            Some(position) => self.out.insert(base.ty, vector, position, value),
            None => self.out.emit(|result| Instruction::VectorInsertDynamic {
                result_type: base.ty,
                result,
                vector,
                component: value,
                index,
            }),
        });
    }

    /// Whether an index is a constant, perhaps once the module is specialised. Any other goes into a variable even for a
    /// vector, since drivers do better with that than with `OpVectorExtractDynamic`.
    fn is_known_to_driver(&self, index: Id) -> bool {
        let origin = self.out.ssa.origin(index);
        matches!(origin, Origin::Input | Origin::Declared(_))
    }

    fn part_of_variable(&self, piece: Piece) -> VariablePart {
        VariablePart {
            first_leaf: self.slots[piece.first].leaf,
            ty: piece.ty,
        }
    }

    /// Has the next walk keep a piece in memory. The result of this one is thrown away.
    fn demote(&mut self, piece: Piece) {
        let part = self.part_of_variable(piece);
        self.demotions
            .put_in_memory(self.slots[piece.first].owner, part);
    }
}
