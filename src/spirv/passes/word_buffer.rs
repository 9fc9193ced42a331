//! A storage buffer of words that a pass adds to a module, for it to report through.

use rspirv::spirv::{Decoration, Scope, StorageClass};

use crate::manifest::target::Version;
use crate::spirv::binary::{Encoded, Id, Module};
use crate::spirv::ir::{AtomicUpdateOp, Editor, Instruction, Slot};

pub struct WordBuffer {
    pub variable: Id,
    /// The widest that the module's atomics may have without a further capability.
    scope: Scope,
    class: StorageClass,
}

impl WordBuffer {
    pub fn declare(module: &Module, editor: &mut Editor, (set, binding): Slot) -> Self {
        let (class, block) = if module.version() >= Version(1, 3) {
            (StorageClass::StorageBuffer, Decoration::Block)
        } else {
            (StorageClass::Uniform, Decoration::BufferBlock)
        };
        let element_type = editor.uint_type();
        let words = editor.declare(|result| Instruction::TypeRuntimeArray {
            result,
            element_type,
        });
        let member_types = &[words];
        let structure = editor.declare(|result| Instruction::TypeStruct {
            result,
            member_types,
        });
        let variable = editor.global_variable(class, structure, None);
        editor.decorate(words, Decoration::ArrayStride, &[4]);
        editor.decorate(structure, block, &[]);
        editor.decorate_member(structure, 0, Decoration::Offset, &[0]);
        editor.decorate(variable, Decoration::DescriptorSet, &[set]);
        editor.decorate(variable, Decoration::Binding, &[binding]);
        let scope = if module.has_vulkan_memory_model() {
            Scope::QueueFamily
        } else {
            Scope::Device
        };
        Self {
            variable,
            class,
            scope,
        }
    }

    pub fn pointer_to(&self, editor: &mut Editor, position: Id) -> Id {
        let uint = editor.uint_type();
        let result_type = editor.pointer_type(self.class, uint);
        let indexes = &[editor.uint(0), position];
        editor.define(|result| Instruction::AccessChain {
            result_type,
            result,
            base: self.variable,
            indexes,
        })
    }

    /// Gives the word's old value.
    pub fn update(&self, editor: &mut Editor, op: AtomicUpdateOp, position: Id, value: Id) -> Id {
        let result_type = editor.uint_type();
        let pointer = self.pointer_to(editor, position);
        let memory = editor.uint(self.scope as u32);
        let semantics = editor.uint(0);
        editor.define(|result| Instruction::AtomicUpdate {
            op,
            result_type,
            result,
            pointer,
            memory,
            semantics,
            value,
        })
    }
}

/// Copies a global instruction. From SPIR-V 1.4 on, an entry point must list every variable, so it gets `variables`.
pub fn copy_listing(editor: &mut Editor, module: &Module, encoded: Encoded, variables: &[Id]) {
    match encoded.decode() {
        Instruction::EntryPoint {
            execution_model,
            entry_point,
            name,
            interface,
        } if module.version() >= Version(1, 4) => {
            let interface = &[interface, variables].concat();
            editor.emit(Instruction::EntryPoint {
                execution_model,
                entry_point,
                name,
                interface,
            });
        }
        _ => editor.copy(encoded),
    }
}
