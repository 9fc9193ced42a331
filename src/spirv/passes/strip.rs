//! Takes instructions that have no effect out of a module.

use std::collections::HashSet;

use rspirv::spirv::Op;

use crate::spirv::binary::{Encoded, Id, Module, OwnedText};
use crate::spirv::ir::{Index, Instruction};
use crate::spirv::reflect::CLSPV_REFLECTION;

/// The start of the name of the set that holds full debug information.
pub const SHADER_DEBUG_INFO: &str = "NonSemantic.Shader.DebugInfo.";

pub fn shader_debug_info(module: &Module) -> Module {
    let gone = ids_of_sets(module, &module.imports(SHADER_DEBUG_INFO));
    module.filtered(|encoded| !defines_any(encoded, &gone))
}

/// Leaves of the debug information only the names: no text, no line and no file's name.
pub fn all_but_names(module: &Module) -> Module {
    let gone = [
        Op::Line,
        Op::NoLine,
        Op::Source,
        Op::SourceContinued,
        Op::ModuleProcessed,
    ];
    let module =
        shader_debug_info(module).filtered(|encoded| !gone.iter().any(|&op| encoded.is(op)));
    // The formats of `debugPrintfEXT` are strings too.
    let (index, mut used) = (Index::new(&module), HashSet::new());
    module
        .instructions()
        .for_each(|encoded| index.each_reference(encoded, |id| _ = used.insert(id)));
    module.filtered(|encoded| !encoded.is(Op::String) || defines_any(encoded, &used))
}

/// Takes `folder` off the start of each string, since a compiler may record where it ran.
pub fn folder_from_strings(module: &Module, folder: &str) -> Module {
    module.rewritten(|editor, encoded| {
        if let Instruction::String { result, string } = encoded.decode()
            && let Some(rest) = string.to_string().strip_prefix(folder)
        {
            editor.emit(Instruction::String {
                result,
                string: OwnedText::new(rest).as_text(),
            });
        } else {
            editor.copy(encoded);
        }
    })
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
