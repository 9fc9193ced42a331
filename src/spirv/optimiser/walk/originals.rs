//! Indexes an aggregate without copying it to a variable first, if it is a constant, or a copy of a buffer or of shared
//! memory that has not been written since.
//!
//! Push constants are left out, since Vulkan lets only an index that is dynamically uniform choose among them.

use rspirv::spirv::StorageClass;

use super::walker::Walker;
use crate::manifest::target::Version;
use crate::spirv::binary::Id;
use crate::spirv::ir::Instruction;
use crate::spirv::optimiser::decorations::DecorationSet;
use crate::spirv::optimiser::simplify::{MemoryVersion, Reading};
use crate::spirv::optimiser::ssa::Shape;

/// The part of what `pointer` points at that `path` leads to.
#[derive(PartialEq)]
struct PartInMemory {
    pointer: Id,
    /// The memory still has this version.
    version: MemoryVersion,
    path: Vec<u32>,
}

impl Walker<'_, '_> {
    /// Gives the part of `aggregate` that `indexes` lead to, which has the type `ty`.
    pub fn load_from_original(&mut self, aggregate: Id, indexes: &[Id], ty: Id) -> Option<Id> {
        if self.out.ssa.is_undefined(aggregate) {
            return Some(self.out.ssa.undefined(ty));
        }
        if self.out.ssa.is_constant(aggregate) {
            let table = self.table(aggregate)?;
            let pointer = self.pointer_into(table, StorageClass::Function, indexes, ty);
            return Some(self.load_version(pointer, MemoryVersion::UNCHANGING, ty));
        }
        let original = self.original_of(aggregate)?;
        let pointer = self.pointer_to_original(&original, indexes, ty)?;
        Some(self.load_version(pointer, original.version, ty))
    }

    /// Gives the one variable that starts with this constant, and is never written.
    fn table(&mut self, constant: Id) -> Option<Id> {
        if let Some(&known) = self.tables.get(&constant) {
            return Some(known);
        }
        // Before SPIR-V 1.4, a function's variable cannot say so.
        let decorations = match self.input.index.module.version() >= Version(1, 4) {
            true => DecorationSet::NON_WRITABLE,
            false => DecorationSet::NONE,
        };
        let variable =
            self.new_variable(self.out.ssa.type_of(constant)?, Some(constant), decorations);
        self.tables.insert(constant, variable);
        Some(variable)
    }

    /// Gives the part of memory that a value is a copy of, whether it was copied whole or piece by piece.
    fn original_of(&self, value: Id) -> Option<PartInMemory> {
        let ssa = &*self.out.ssa;
        match ssa.get(value)? {
            Instruction::Load {
                pointer,
                memory_access: None,
                ..
            } => {
                let variable = ssa.variable_of(pointer)?;
                // A pointer into an array of buffers may have to say that it is not uniform.
                let is_single =
                    matches!(ssa.shape(ssa.pointee(variable)?), Shape::Structure { .. });
                let version = match ssa.storage_class(pointer)? {
                    StorageClass::Uniform if is_single && self.is_in_uniform_buffer(pointer) => {
                        MemoryVersion::UNCHANGING
                    }
                    StorageClass::Uniform | StorageClass::StorageBuffer if is_single => {
                        match self.is_in_read_only_buffer(pointer) {
                            true => self.versions.read_only_buffers,
                            false => self.versions.buffers,
                        }
                    }
                    StorageClass::Workgroup => self.versions.workgroup,
                    _ => return None,
                };
                let decorations = ssa.values[value].decorations;
                let is_current = self.out.recall(Reading {
                    pointer,
                    version,
                    decorations,
                }) == Some(value);
                is_current.then(|| PartInMemory {
                    pointer,
                    version,
                    path: Vec::new(),
                })
            }
            Instruction::CopyLogical { operand, .. } => self.original_of(operand),
            Instruction::CompositeExtract {
                composite, indexes, ..
            } => {
                let mut outer = self.original_of(composite)?;
                outer.path.extend(indexes);
                Some(outer)
            }
            Instruction::CompositeConstruct {
                result_type,
                constituents,
                ..
            } if ssa.shape(result_type).part_count() == Some(constituents.len() as u32) => {
                let outer = |(position, &part): (u32, &Id)| {
                    let mut found = self.original_of(part)?;
                    (found.path.pop()? == position).then_some(found)
                };
                let mut outers = (0..).zip(constituents).map(outer);
                let first = outers.next()??;
                outers
                    .all(|other| other.as_ref() == Some(&first))
                    .then_some(first)
            }
            _ => None,
        }
    }

    /// Gives `None` if the original is laid out so that `indexes` do not lead to a value of the type `ty` in it.
    fn pointer_to_original(
        &mut self,
        original: &PartInMemory,
        indexes: &[Id],
        ty: Id,
    ) -> Option<Id> {
        let ssa = &mut *self.out.ssa;
        let mut reached = ssa.type_along(ssa.pointee(original.pointer)?, &original.path)?;
        let mut all = Vec::from_iter(original.path.iter().map(|&position| ssa.uint(position)));
        for &index in indexes {
            let shape = ssa.shape(reached);
            if let Some(element) = shape.element() {
                reached = element;
                all.push(index);
            } else {
                let position = ssa.index_below(index, shape.part_count()?)?;
                reached = shape.part(position)?;
                all.push(ssa.uint(position));
            }
        }
        let (base, all) = ssa.joined_chain(original.pointer, &all);
        let class = ssa.storage_class(base)?;
        (reached == ty).then(|| self.pointer_into(base, class, &all, ty))
    }
}
