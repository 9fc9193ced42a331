//! A storage buffer of words that is added to a module, for it to report through.

use rspirv::spirv::{Decoration, MemoryModel, Op, Scope, StorageClass};

use super::editor::Editor;
use crate::spirv::Index;
use crate::target::Version;

pub struct WordBuffer {
    pub variable: u32,
    /// The widest that the module's atomics may have without a further capability.
    pub scope: Scope,
    class: StorageClass,
}

impl WordBuffer {
    pub fn declare(index: &Index, edit: &mut Editor, (set, binding): (u32, u32)) -> Self {
        let (class, block) = match index.module.version() >= Version(1, 3) {
            true => (StorageClass::StorageBuffer, Decoration::Block),
            false => (StorageClass::Uniform, Decoration::BufferBlock),
        };
        let uint = edit.uint_type();
        let words = edit.ty(Op::TypeRuntimeArray, &[uint]);
        let structure = edit.ty(Op::TypeStruct, &[words]);
        let variable = edit.variable(class, structure, None);
        edit.annotate(Op::Decorate, &[words, Decoration::ArrayStride as u32, 4]);
        edit.annotate(Op::Decorate, &[structure, block as u32]);
        edit.annotate(Op::MemberDecorate, &[structure, 0, Decoration::Offset as u32, 0]);
        edit.annotate(Op::Decorate, &[variable, Decoration::DescriptorSet as u32, set]);
        edit.annotate(Op::Decorate, &[variable, Decoration::Binding as u32, binding]);
        let vulkan_model = index.all(Op::MemoryModel).any(|at| at.word(1) == MemoryModel::Vulkan as u32);
        Self { variable, class, scope: if vulkan_model { Scope::QueueFamily } else { Scope::Device } }
    }

    pub fn pointer_to(&self, edit: &mut Editor, position: u32) -> u32 {
        let (uint, zero) = (edit.uint_type(), edit.uint(0));
        let pointer = edit.ty(Op::TypePointer, &[self.class as u32, uint]);
        edit.value(Op::AccessChain, pointer, &[self.variable, zero, position])
    }

    /// Gives the word's old value.
    pub fn atomic(&self, edit: &mut Editor, op: Op, position: u32, value: u32) -> u32 {
        let (pointer, scope, relaxed) =
            (self.pointer_to(edit, position), edit.uint(self.scope as u32), edit.uint(0));
        edit.word(op, &[pointer, scope, relaxed, value])
    }
}
