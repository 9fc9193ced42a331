//! What the optimiser must know of the module's entry points and global variables.

use rspirv::spirv::{BuiltIn, Capability, Decoration, Op, Scope, StorageClass};
use rustc_hash::FxHashSet;

use crate::spirv::binary::Id;
use crate::spirv::ir::{Index, Instruction};

#[derive(Clone, Copy)]
pub struct PrivateVariable {
    pub id: Id,
    pub initialiser: Option<Id>,
}

#[derive(Default)]
pub struct Globals {
    pub entry_points: Vec<Id>,
    pub private_variables: Vec<PrivateVariable>,
    /// The variables that are uniform buffers, which nothing can write.
    pub uniform_buffers: FxHashSet<Id>,
    /// The variables that are storage buffers which the shader says that it does not write.
    pub read_only_buffers: FxHashSet<Id>,
    /// Whether some memory is volatile or coherent, so that a read must be made even if nothing uses its result.
    pub has_volatile_memory: bool,
    /// Whether some input of the shader can change while it runs.
    pub has_volatile_input: bool,
    invocation_index: Option<Id>,
    has_workgroup_matrices: bool,
}

impl Globals {
    pub fn of(index: &Index) -> Self {
        let mut globals = Self::default();
        let wanted = [
            Op::EntryPoint,
            Op::Variable,
            Op::Decorate,
            Op::MemberDecorate,
            Op::TypeCooperativeMatrixKHR,
        ];
        for encoded in index.module.globals() {
            if wanted.iter().any(|&op| encoded.is(op)) {
                globals.note(index, encoded.decode());
            }
        }
        globals
    }

    /// Gives the input whose load stays even if nothing uses it.
    ///
    /// A driver needs the invocation's index to share a matrix out among a workgroup. NVIDIA's makes faster code, with
    /// fewer registers, if the shader has already loaded it.
    pub fn input_for_the_driver(&self) -> Option<Id> {
        self.invocation_index
            .filter(|_| self.has_workgroup_matrices)
    }

    fn note(&mut self, index: &Index, instruction: Instruction) {
        match instruction {
            Instruction::TypeCooperativeMatrixKHR { scope, .. } => {
                self.has_workgroup_matrices |=
                    index.constant(scope) == Some(Scope::Workgroup as u64)
            }
            Instruction::Decorate {
                target,
                decoration: Decoration::BuiltIn,
                parameters,
            } if parameters == [BuiltIn::LocalInvocationIndex as u32] => {
                self.invocation_index = Some(target)
            }
            Instruction::EntryPoint { entry_point, .. }
                if !self.entry_points.contains(&entry_point) =>
            {
                self.entry_points.push(entry_point)
            }
            Instruction::Variable {
                result,
                storage_class: StorageClass::Private,
                initializer,
                ..
            } => self.private_variables.push(PrivateVariable {
                id: result,
                initialiser: initializer,
            }),
            Instruction::Variable {
                result,
                storage_class: StorageClass::Uniform,
                ..
            } if holds_block(index, result) => _ = self.uniform_buffers.insert(result),
            Instruction::Variable {
                result,
                storage_class: StorageClass::Uniform | StorageClass::StorageBuffer,
                ..
            } if index.is_wholly_decorated(result, Decoration::NonWritable) => {
                _ = self.read_only_buffers.insert(result)
            }
            Instruction::Decorate {
                decoration,
                parameters,
                ..
            }
            | Instruction::MemberDecorate {
                decoration,
                parameters,
                ..
            } => match decoration {
                Decoration::Volatile => {
                    self.has_volatile_memory = true;
                    self.has_volatile_input = true;
                }
                Decoration::Coherent => self.has_volatile_memory = true,
                Decoration::BuiltIn => self.has_volatile_input |= can_change(index, parameters),
                _ => {}
            },
            _ => {}
        }
    }
}

/// Whether the variable is a structure with the decoration `Block`, or an array of those.
pub fn holds_block(index: &Index, variable: Id) -> bool {
    let is_block = |ty| index.is_decorated(index.without_arrays(ty), None, Decoration::Block);
    index.pointee(variable).is_some_and(|(_, ty)| is_block(ty))
}

/// Whether a built-in input can change while an invocation runs, though it need not be decorated as volatile.
fn can_change(index: &Index, built_in: &[u32]) -> bool {
    use BuiltIn::*;
    // A call of another shader may resume the invocation in another subgroup.
    let traces_rays = || {
        let mut capabilities = index.module.capabilities();
        capabilities
            .any(|it| matches!(it, Ok(Capability::RayTracingKHR | Capability::RayTracingNV)))
    };
    match built_in.first().copied().and_then(BuiltIn::from_u32) {
        Some(HelperInvocation | RayTmaxKHR) => true,
        Some(
            SubgroupSize
            | SubgroupLocalInvocationId
            | SubgroupEqMask
            | SubgroupGeMask
            | SubgroupGtMask
            | SubgroupLeMask
            | SubgroupLtMask
            | SMIDNV
            | WarpIDNV,
        ) => traces_rays(),
        _ => false,
    }
}
