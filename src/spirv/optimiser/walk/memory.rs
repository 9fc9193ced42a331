//! Loads, stores and other effects on memory that is not a local's.
//!
//! A load is left out if the same one was made before, with no store to that kind of memory, no other effect and no
//! start of a loop in between. All buffers count as one kind, since any two may overlap. A stored value is never taken
//! for a later load, so that a shader with a race reads what it would have read unoptimised. Only a load of a read-only
//! buffer also outlasts a barrier for shared memory.

use rspirv::spirv::{MemorySemantics, StorageClass};

use super::walker::Walker;
use crate::spirv::binary::{Encoded, Id};
use crate::spirv::ir::Instruction;
use crate::spirv::optimiser::effects::{Effect, is_plain};
use crate::spirv::optimiser::simplify::{MemoryVersion, Reading};
use crate::spirv::optimiser::ssa::Shape;
use crate::spirv::optimiser::traits::Traits;

impl Walker<'_, '_> {
    /// Adds an instruction that is not pure.
    pub fn with_memory(&mut self, words: &[u32], traits: Traits) -> Option<Id> {
        let must_stay = Traits {
            effect: Effect::Any,
            ..traits
        };
        match Encoded::at_start_of(words).decode() {
            Instruction::Load {
                result_type,
                pointer,
                ..
            } if traits.effect == Effect::Reads => {
                let Some(version) = self.version_for_load(pointer, result_type) else {
                    return self.out.add(words, must_stay);
                };
                let reading = Reading {
                    pointer,
                    version,
                    decorations: traits.decorations,
                };
                self.load_once(reading, |walker| walker.out.add(words, traits))
            }
            Instruction::ImageRead { .. } if self.input.globals.has_volatile_memory => {
                self.out.add(words, must_stay)
            }
            Instruction::Store {
                pointer,
                object,
                memory_access,
                ..
            } if is_plain(memory_access) => {
                // What the memory holds already is as good as any other undefined value.
                if self.out.ssa.is_undefined(object) && !self.input.globals.has_volatile_memory {
                    return None;
                }
                let fresh = self.out.new_version();
                match self.version_of(pointer) {
                    Some(version) => *version = fresh,
                    None => self.clobber_memory(),
                }
                if self.versions.buffers == fresh {
                    self.versions.read_only_buffers = fresh;
                }
                self.out.add(words, traits)
            }
            other => {
                if let Some(unrolling) = &mut self.unrolling {
                    unrolling.has_barrier |= matches!(other, Instruction::ControlBarrier { .. });
                }
                if traits.effect == Effect::Any {
                    let read_only = self.versions.read_only_buffers;
                    self.clobber_memory();
                    if self.concerns_only_shared_memory(other) {
                        self.versions.read_only_buffers = read_only;
                    }
                }
                self.out.add(words, traits)
            }
        }
    }

    fn concerns_only_shared_memory(&self, instruction: Instruction) -> bool {
        let ssa = &*self.out.ssa;
        let of_barrier = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY;
        match instruction {
            Instruction::ControlBarrier { semantics, .. } => ssa
                .scalar(semantics)
                .is_some_and(|it| it.unsigned() == u64::from(of_barrier.bits())),
            Instruction::Load { pointer, .. } | Instruction::Store { pointer, .. } => {
                ssa.storage_class(pointer) == Some(StorageClass::Workgroup)
            }
            _ => false,
        }
    }

    /// Gives the value of an earlier load with this reading, or else that of the one which `load` adds.
    pub fn load_once(
        &mut self,
        reading: Reading,
        load: impl FnOnce(&mut Self) -> Option<Id>,
    ) -> Option<Id> {
        self.out.recall(reading).or_else(|| {
            let value = load(self)?;
            self.out.remember(reading, value);
            Some(value)
        })
    }

    /// Forgets what all memory holds that the shader can change.
    pub fn clobber_memory(&mut self) {
        let fresh = self.out.new_version();
        self.versions.buffers = fresh;
        self.versions.read_only_buffers = fresh;
        self.versions.workgroup = fresh;
        self.versions.others = fresh;
    }

    pub fn start_block(&mut self) {
        self.versions.images = self.out.new_version();
    }

    /// Gives the version of the kind of memory that a pointer leads into, or `None` if it may be any.
    fn version_of(&mut self, pointer: Id) -> Option<&mut MemoryVersion> {
        use StorageClass::*;
        match self.out.ssa.storage_class(pointer)? {
            StorageBuffer | Uniform | PhysicalStorageBuffer => Some(&mut self.versions.buffers),
            Workgroup => Some(&mut self.versions.workgroup),
            Function | Private | Output => Some(&mut self.versions.others),
            _ => None,
        }
    }

    /// Gives `None` for a load that has to be made even if nothing uses it.
    fn version_for_load(&mut self, pointer: Id, result_type: Id) -> Option<MemoryVersion> {
        let globals = &self.input.globals;
        let unchanging = Some(MemoryVersion::UNCHANGING);
        match self.out.ssa.storage_class(pointer) {
            Some(StorageClass::UniformConstant)
                if self.out.ssa.shape(result_type) == Shape::Image =>
            {
                Some(self.versions.images)
            }
            Some(StorageClass::UniformConstant | StorageClass::PushConstant) => unchanging,
            Some(StorageClass::Input) => unchanging.filter(|_| !globals.has_volatile_input),
            Some(StorageClass::Uniform) if self.is_in_uniform_buffer(pointer) => unchanging,
            _ if globals.has_volatile_memory => None,
            _ if self.is_in_read_only_buffer(pointer) => Some(self.versions.read_only_buffers),
            _ => {
                let known = self.version_of(pointer).copied();
                Some(known.unwrap_or_else(|| self.out.new_version()))
            }
        }
    }

    pub fn is_in_read_only_buffer(&self, pointer: Id) -> bool {
        let variable = self.out.ssa.variable_of(pointer);
        variable.is_some_and(|it| self.input.globals.read_only_buffers.contains(&it))
    }

    pub fn is_in_uniform_buffer(&self, pointer: Id) -> bool {
        let variable = self.out.ssa.variable_of(pointer);
        variable.is_some_and(|it| self.input.globals.uniform_buffers.contains(&it))
    }
}
