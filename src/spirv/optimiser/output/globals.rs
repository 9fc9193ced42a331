//! Writes those globals of the input that the optimised functions still need.

use rspirv::spirv::{BuiltIn, Decoration, StorageClass};

use super::names::{Renamer, mentions};
use crate::spirv::binary::Encoded;
use crate::spirv::ir::Instruction;

impl Renamer<'_> {
    /// Whether a global is needed even if no function mentions it.
    fn is_needed_anyway(&self, encoded: Encoded) -> bool {
        let index = self.input.index;
        match encoded.decode() {
            Instruction::Variable { storage_class, .. } => {
                matches!(storage_class, StorageClass::Input | StorageClass::Output)
            }
            Instruction::ConstantComposite { result, .. }
            | Instruction::SpecConstantComposite { result, .. } => {
                index.decoration(result, None, Decoration::BuiltIn)
                    == Some(BuiltIn::WorkgroupSize as u32)
            }
            Instruction::String { .. } => self.debug,
            Instruction::ExecutionModeId { .. }
            | Instruction::DecorateId { .. }
            | Instruction::MemberDecorateIdEXT { .. }
            | Instruction::ExtInst { .. }
            | Instruction::Other { .. } => !encoded.op().is_some_and(|op| op.is_type()),
            _ => false,
        }
    }

    /// Every function must have been renamed by now.
    pub fn write_globals(&mut self) {
        let input = self.input;
        let module = input.index.module;
        for encoded in module.globals().chain(input.trailing.iter().copied()) {
            if self.is_needed_anyway(encoded) {
                for id in mentions(encoded).chain(encoded.result()) {
                    self.keep(id);
                }
            }
        }
        for encoded in module.globals() {
            self.write_global(encoded);
        }
    }

    fn write_global(&mut self, encoded: Encoded) {
        use Instruction::*;
        let is_kept = match encoded.result() {
            Some(result) => self.is_kept(result),
            None => match encoded.decode() {
                EntryPoint {
                    execution_model,
                    entry_point,
                    name,
                    interface,
                } => {
                    let interface =
                        &Vec::from_iter(interface.iter().copied().filter(|&id| self.is_kept(id)));
                    self.editor.emit(EntryPoint {
                        execution_model,
                        entry_point,
                        name,
                        interface,
                    });
                    return;
                }
                // It must follow the names that have been added.
                processed @ ModuleProcessed { .. } => {
                    if self.debug {
                        self.editor.add(processed);
                    }
                    return;
                }
                Name { target, .. }
                | MemberName {
                    structure_type: target,
                    ..
                } => self.debug && self.is_kept(target),
                Source { .. } | SourceContinued { .. } | SourceExtension { .. } => self.debug,
                Line { .. } | NoLine {} => false,
                Decorate { target, .. }
                | MemberDecorate {
                    structure_type: target,
                    ..
                }
                | DecorateString { target, .. }
                | MemberDecorateString {
                    struct_type: target,
                    ..
                }
                | TypeForwardPointer {
                    pointer_type: target,
                    ..
                } => self.is_kept(target),
                _ => true,
            },
        };
        if is_kept {
            self.editor.copy(encoded);
        }
    }
}
