//! Finds the source line that makes a module need something, from a build with debug information.

use rspirv::spirv::{Capability, Op};

use super::capabilities::first_use;
use crate::manifest::vulkan_table::{self, Way};
use crate::spirv::analysis::Uses;
use crate::spirv::binary::Module;
use crate::spirv::ir::{Index, Instruction};

/// The file's name and the line at which `module` first uses the feature, extension, property or subgroup
/// operation called `need`.
pub fn first_line_needing(module: &Module, need: &str) -> Option<(String, u32)> {
    let index = Index::new(module);
    let names_need = |way: &&Way| {
        [
            &way.feature,
            &way.extension,
            &way.property,
            &way.subgroup_operation,
        ]
        .iter()
        .any(|name| name.as_deref() == Some(need))
    };
    let brings_need =
        |&capability: &Capability| vulkan_table::ways(capability).iter().any(names_need);
    let cause = module
        .capabilities()
        .flatten()
        .filter(brings_need)
        .find_map(|capability| first_use(&index, capability))?;

    // Types, constants and variables have no line, so they are followed to their uses.
    let dependents = Uses::of(&index).dependents([cause], |user| !user.is(Op::Function));
    let mut in_block = false;
    let mut place = None;
    for encoded in module.code() {
        match encoded.decode() {
            Instruction::Label { .. } => in_block = true,
            Instruction::FunctionEnd {} => (in_block, place) = (false, None),
            Instruction::Line { file, line, .. } if in_block => place = Some((file, line)),
            _ => {}
        }
        if let Some((file, line)) = place
            && dependents.contains(&encoded.offset)
            && !encoded.is(Op::Variable)
        {
            return Some((index.string(file)?, line));
        }
    }
    None
}
