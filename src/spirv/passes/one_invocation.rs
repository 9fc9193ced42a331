//! Gives each work group one invocation, so that none can race with another.

use std::collections::HashSet;

use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode};

use crate::spirv::binary::Module;
use crate::spirv::ir::Instruction;

/// `gl_WorkGroupSize` keeps its value, since it sizes arrays.
pub fn with_one_invocation(module: &Module) -> Module {
    let mut sized = HashSet::new();
    module.rewritten(|editor, encoded| match encoded.decode() {
        Instruction::ExecutionMode {
            mode: ExecutionMode::LocalSize,
            ..
        }
        | Instruction::ExecutionModeId {
            mode: ExecutionMode::LocalSizeId,
            ..
        } => {}
        Instruction::Decorate {
            decoration: Decoration::BuiltIn,
            parameters,
            ..
        } if parameters == [BuiltIn::WorkgroupSize as u32] => {}
        Instruction::EntryPoint { entry_point, .. } if sized.insert(entry_point) => {
            editor.copy(encoded);
            editor.add(Instruction::ExecutionMode {
                entry_point,
                mode: ExecutionMode::LocalSize,
                parameters: &[1; 3],
            });
        }
        _ => editor.copy(encoded),
    })
}
