//! Takes a set of non-semantic instructions out of a module.

use std::collections::HashSet;

use crate::spirv::binary::{Encoded, Id, Module};
use crate::spirv::ir::Instruction;
use crate::spirv::reflect::CLSPV_REFLECTION;

/// The start of the name of the set that holds full debug information.
pub const SHADER_DEBUG_INFO: &str = "NonSemantic.Shader.DebugInfo.";

pub fn shader_debug_info(module: &Module) -> Module {
    let gone = ids_of_sets(module, &module.imports(SHADER_DEBUG_INFO));
    module.filtered(|encoded| !defines_any(encoded, &gone))
}

/// The extension for it goes too, unless something else needs that.
pub fn clspv_reflection(module: &Module) -> Module {
    let sets = module.imports(CLSPV_REFLECTION);
    let is_last_user = !sets.is_empty() && module.imports("NonSemantic.") == sets;
    let gone = ids_of_sets(module, &sets);
    module.filtered(|encoded| match encoded.decode() {
        Instruction::Extension { name } => !(is_last_user && name == "SPV_KHR_non_semantic_info"),
        Instruction::Name { target, .. } => !gone.contains(&target),
        _ => !defines_any(encoded, &gone),
    })
}

/// The sets themselves, and the results of their instructions.
fn ids_of_sets(module: &Module, sets: &[Id]) -> HashSet<Id> {
    let results = module
        .instructions()
        .filter_map(|encoded| match encoded.decode() {
            Instruction::ExtInst { result, set, .. }
            | Instruction::ExtInstWithForwardRefsKHR { result, set, .. } => {
                sets.contains(&set).then_some(result)
            }
            _ => None,
        });
    results.chain(sets.iter().copied()).collect()
}

fn defines_any(encoded: Encoded, ids: &HashSet<Id>) -> bool {
    encoded.result().is_some_and(|id| ids.contains(&id))
}
