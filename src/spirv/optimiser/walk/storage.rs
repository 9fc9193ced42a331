//! The memory of the locals that need some.
//!
//! The slot of such a local holds a pointer, and takes a new variable whenever all of the local is overwritten, or is
//! first written on some path. Variables are merged only where a join passes them on to a use. So two uses of one array
//! that share no value get a variable each, and a driver can keep one in registers though the other is indexed at will.

use rspirv::spirv::{Decoration, StorageClass};
use rustc_hash::FxHashSet;

use super::walker::{Meaning, SlotKey, SlotKind, Walker};
use crate::spirv::binary::Id;
use crate::spirv::ir::Instruction;
use crate::spirv::optimiser::decorations::DecorationSet;
use crate::spirv::optimiser::simplify::{MemoryVersion, Reading};
use crate::spirv::optimiser::ssa::{Origin, Shape};
use crate::spirv::optimiser::traits::Traits;

impl Walker<'_, '_> {
    /// Adds a variable to the function that is being built.
    pub fn new_variable(
        &mut self,
        ty: Id,
        initializer: Option<Id>,
        decorations: DecorationSet,
    ) -> Id {
        let result_type = self.out.ssa.pointer_type(StorageClass::Function, ty);
        let declaration = Instruction::Variable {
            result_type,
            result: self.out.ssa.values.next_key(),
            storage_class: StorageClass::Function,
            initializer,
        };
        let op = self.out.encoding(declaration, |out, words, traits| {
            out.ssa.add_op(
                words,
                Traits {
                    decorations,
                    ..traits
                },
            )
        });
        self.variables.push(op);
        self.out.ssa.result(op).expect("a variable has a result")
    }

    /// Gives a variable whose address is needed a counterpart that every access goes to.
    pub fn keep_as_it_is(&mut self, variable: Id, ty: Id, initialiser: Option<Id>) {
        let decorations = self.input.decorations.of_id(variable);
        let is_read_only = self
            .input
            .decorations
            .has(decorations, Decoration::NonWritable);
        let pointer = self.new_variable(ty, initialiser.filter(|_| is_read_only), decorations);
        self.out.ssa.values[pointer].namesake = Some(variable);
        self.meanings[variable] = Meaning::Value(pointer);
        if let Some(value) = initialiser.filter(|_| !is_read_only) {
            self.out.store(pointer, value);
        }
    }

    /// Gives the slot a new variable.
    pub fn allocate(&mut self, slot: SlotKey) -> Id {
        let ty = self.slots[slot].ty;
        let variable = self.slots[slot].owner.variable;
        let index = self.input.index;
        let decorations = match self.out.ssa.shape(index.without_arrays(ty)) {
            // A variable that holds addresses must say whether they may overlap.
            Shape::Pointer { .. } => DecorationSet::ALIASED_POINTER,
            _ if index.is_decorated(variable, None, Decoration::RelaxedPrecision) => {
                DecorationSet::RELAXED_PRECISION
            }
            _ => DecorationSet::NONE,
        };
        let pointer = self.new_variable(ty, None, decorations);
        self.out.ssa.values[pointer].namesake = Some(variable);
        self.held[slot] = Some(pointer);
        pointer
    }

    /// Gives a pointer to the part of a variable that `indexes` lead to, which has the type `ty`.
    pub fn pointer_into(&mut self, base: Id, class: StorageClass, indexes: &[Id], ty: Id) -> Id {
        if indexes.is_empty() {
            return base;
        }
        let result_type = self.out.ssa.pointer_type(class, ty);
        self.out.emit(|result| Instruction::AccessChain {
            result_type,
            result,
            base,
            indexes,
        })
    }

    /// Gives the value of the type `ty` at `pointer`, in memory that has this version.
    pub fn load_version(&mut self, pointer: Id, version: MemoryVersion, ty: Id) -> Id {
        let decorations = self.out.precision;
        let load = |walker: &mut Self| {
            Some(walker.out.emit(|result| Instruction::Load {
                result_type: ty,
                result,
                pointer,
                memory_access: None,
                parameters: &[],
            }))
        };
        self.load_once(
            Reading {
                pointer,
                version,
                decorations,
            },
            load,
        )
        .expect("a load has a result")
    }

    /// Gives the memory that a slot holds, and notes that it is used.
    fn storage_in_use(&mut self, slot: SlotKey) -> Option<Id> {
        let storage = self.out.ssa.resolved(self.held[slot]?);
        if matches!(self.out.ssa.origin(storage), Origin::Parameter { .. }) {
            self.joined_storage.push(storage);
        }
        Some(storage)
    }

    pub fn load_from_storage(&mut self, slot: SlotKey, indexes: &[Id], ty: Id) -> Id {
        let (Some(storage), SlotKind::Storage(version)) =
            (self.storage_in_use(slot), self.slots[slot].kind)
        else {
            return self.out.ssa.undefined(ty);
        };
        let pointer = self.pointer_into(storage, StorageClass::Function, indexes, ty);
        self.load_version(pointer, version, ty)
    }

    pub fn store_in_storage(&mut self, slot: SlotKey, indexes: &[Id], ty: Id, value: Id) {
        let storage = self
            .storage_in_use(slot)
            .unwrap_or_else(|| self.allocate(slot));
        let pointer = self.pointer_into(storage, StorageClass::Function, indexes, ty);
        self.out.store(pointer, value);
        let version = self.out.new_version();
        self.slots[slot].kind = SlotKind::Storage(version);
        let decorations = self.out.ssa.values[storage].decorations;
        let decorations = self.input.decorations.precision(decorations);
        self.out.remember(
            Reading {
                pointer,
                version,
                decorations,
            },
            value,
        );
    }

    /// Overwrites all that a slot stands for.
    pub fn replace_storage(&mut self, slot: SlotKey, value: Id) {
        self.held[slot] = None;
        if !self.out.ssa.is_undefined(value) {
            self.store_in_storage(slot, &[], self.slots[slot].ty, value);
        }
    }

    /// A pointer cannot be a phi, so all the variables that reach a use through joins become one.
    pub fn merge_joined_storage(&mut self) {
        let ssa = &mut *self.out.ssa;
        for used in std::mem::take(&mut self.joined_storage) {
            let mut parameters = FxHashSet::default();
            let mut variables = Vec::new();
            let mut waiting = vec![ssa.resolved(used)];
            while let Some(storage) = waiting.pop() {
                match ssa.origin(storage) {
                    Origin::Parameter { join, position } if parameters.insert(storage) => {
                        waiting.extend(ssa.arguments(join, position));
                    }
                    Origin::Op(_) => variables.push(storage),
                    _ => {}
                }
            }
            let Some(&survivor) = variables.iter().min() else {
                continue;
            };
            for other in variables
                .into_iter()
                .chain(parameters)
                .filter(|&it| it != survivor)
            {
                ssa.values[other].origin = Origin::Same(survivor);
            }
        }
    }
}
