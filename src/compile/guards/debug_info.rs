//! Keeps the optimiser from the full debug information that other compilers write, where it crashes on it.

use rspirv::spirv::Op;

use crate::spirv::{Instruction, Module};

const SET: &str = "NonSemantic.Shader.DebugInfo.";

fn is_in(sets: &[u32], at: &Instruction) -> bool {
    (at.is(Op::ExtInst) || at.is(Op::ExtInstWithForwardRefsKHR)) && sets.contains(&at.word(2))
}

/// The optimiser's own stripping leaves instructions in scopes that are gone (SPIRV-Tools 6797).
pub fn stripped(module: &Module) -> Module {
    let sets = module.imports(SET);
    module.filtered(|at| !(is_in(&sets, at) || (at.is(Op::ExtInstImport) && sets.contains(&at.word(0)))))
}

/// Inlining and the removal of dead code crash on it, or leave it wrong (SPIRV-Tools 6189, 6420, 6626 and 6799).
pub fn refuse(module: &Module) -> Result<(), String> {
    if module.imports(SET).is_empty() {
        return Ok(());
    }
    Err("it cannot keep NonSemantic.Shader.DebugInfo; declare a newer spirv-opt".into())
}
