//! Completes the module so far, and holds it against the device profile.

use rspirv::spirv::{
    AddressingModel, BuiltIn, Decoration, ExecutionMode, ExecutionModel, MemoryAccess, MemoryModel,
    Op, StorageClass,
};

use super::code::Code;
use super::refusal::{Checked, Claim, MOST_IDS, MOST_VARIABLES, Refusal};
use crate::manifest::target::{Stage, Version};
use crate::spirv::binary::{Id, Module, OwnedText};
use crate::spirv::ir::{Editor, Index, Instruction, PhiSource};
use crate::spirv::needs::needs;
use crate::spirv::passes::declare_missing;
use crate::spirv::reflect::reflect;

impl Code {
    /// Checks what the current call has added. The profile is asked once for each kind of call.
    pub fn check_call(&mut self) -> Checked<()> {
        if self.editor.bound() > MOST_IDS {
            return Err(Refusal::TooManyIds);
        }
        if self.target.profile.is_some() && !self.allowed.contains(&self.trace) {
            self.finish()?;
            self.allowed.insert(self.trace.clone());
        }
        Ok(())
    }

    pub fn finish(&self) -> Checked<Module> {
        let module = self.assemble()?;
        let Some(profile) = &self.target.profile else {
            return Ok(module);
        };
        let index = Index::new(&module);
        let mut misfits = profile.unmet_needs(&needs(&index, self.target.env), self.stage);
        misfits.extend(profile.exceeded_limits(&reflect(&index)?));
        if misfits.is_empty() {
            return Ok(module);
        }
        let lacking = misfits.iter().map(ToString::to_string).collect();
        Err(Refusal::NotInProfile {
            lacking,
            profile: profile.name.clone(),
        })
    }

    fn assemble(&self) -> Checked<Module> {
        let mut editor = self.editor.clone();
        self.declare_workgroup_size(&mut editor);
        editor.emit(Instruction::Return {});
        editor.emit(Instruction::FunctionEnd {});
        let draft = editor.finish();

        let vulkan_model = draft
            .every_global(Op::TypeCooperativeMatrixKHR)
            .next()
            .is_some();
        let mut editor = Editor::for_copy_of(&draft);
        let memory_model = if vulkan_model {
            MemoryModel::Vulkan
        } else {
            MemoryModel::GLSL450
        };
        editor.add(Instruction::MemoryModel {
            addressing_model: AddressingModel::Logical,
            memory_model,
        });
        self.declare_entry_point(&mut editor, &interface(&draft)?);
        for encoded in draft.instructions() {
            self.emit_completed(&mut editor, encoded.decode(), vulkan_model);
        }
        Ok(declare_missing(editor.finish()))
    }

    /// The `WorkgroupSize` constant, if an axis is specialised. Unlike `LocalSizeId`, it needs no feature.
    fn declare_workgroup_size(&self, editor: &mut Editor) {
        let constant = |axis| {
            self.claims
                .iter()
                .find(|(claim, _)| *claim == Claim::Axis(axis))
                .map(|(_, id)| *id)
        };
        if (0..3).all(|axis| constant(axis).is_none()) {
            return;
        }
        let constituents = &[0, 1, 2]
            .map(|axis| constant(axis).unwrap_or_else(|| editor.uint(self.local_size[axis])));
        let uint = editor.uint_type();
        let result_type = editor.vector_type(uint, 3);
        let size = editor.declare(|result| Instruction::SpecConstantComposite {
            result_type,
            result,
            constituents,
        });
        editor.decorate(size, Decoration::BuiltIn, &[BuiltIn::WorkgroupSize as u32]);
    }

    fn declare_entry_point(&self, editor: &mut Editor, interface: &[Id]) {
        let (execution_model, mode) = match self.stage {
            Stage::Vertex => (ExecutionModel::Vertex, None),
            Stage::Fragment => (
                ExecutionModel::Fragment,
                Some((ExecutionMode::OriginUpperLeft, &[][..])),
            ),
            _ => (
                ExecutionModel::GLCompute,
                Some((ExecutionMode::LocalSize, &self.local_size[..])),
            ),
        };
        let entry_point = self.main;
        let name = OwnedText::new("main");
        editor.add(Instruction::EntryPoint {
            execution_model,
            entry_point,
            name: name.as_text(),
            interface,
        });
        if let Some((mode, parameters)) = mode {
            editor.add(Instruction::ExecutionMode {
                entry_point,
                mode,
                parameters,
            });
        }
    }

    /// Emits an instruction with what was deferred of it.
    fn emit_completed(&self, editor: &mut Editor, instruction: Instruction, vulkan_model: bool) {
        use Instruction::*;
        let deferred = &self.deferred;
        let completed_sources;
        let mut instruction = instruction;
        match &mut instruction {
            Phi {
                result, sources, ..
            } => {
                if let (Some(&value), &[first, back]) = (deferred.next_values.get(result), *sources)
                {
                    completed_sources = [first, PhiSource { value, ..back }];
                    *sources = &completed_sources;
                }
            }
            Load {
                pointer,
                memory_access,
                ..
            }
            | Store {
                pointer,
                memory_access,
                ..
            }
            | CooperativeMatrixLoadKHR {
                pointer,
                memory_operand: memory_access,
                ..
            }
            | CooperativeMatrixStoreKHR {
                pointer,
                memory_operand: memory_access,
                ..
            } if vulkan_model && deferred.shared_pointers.contains(pointer) => {
                *memory_access = Some(MemoryAccess::NON_PRIVATE_POINTER);
            }
            ControlBarrier { semantics, .. } if vulkan_model => {
                *semantics = deferred.explicit_semantics[semantics]
            }
            _ => {}
        }
        editor.emit(instruction);
    }
}

/// The variables that the entry point must list.
fn interface(module: &Module) -> Checked<Vec<Id>> {
    if module.every_global(Op::Variable).count() > MOST_VARIABLES {
        return Err(Refusal::TooManyVariables);
    }
    let listed = |variable| match variable {
        Instruction::Variable {
            result,
            storage_class: StorageClass::Input | StorageClass::Output,
            ..
        } => Some(result),
        Instruction::Variable { result, .. } if module.version() >= Version(1, 4) => Some(result),
        _ => None,
    };
    Ok(module
        .every_global(Op::Variable)
        .filter_map(listed)
        .collect())
}
