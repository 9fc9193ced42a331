//! Finds the source line that makes a module need something, from a build with debug information.

use rspirv::spirv::{Capability, Op};

use super::Program;
use crate::spirv::grammar::Operand;
use crate::spirv::{Index, Instruction, Module, first_use, vulkan_table};

/// The file of `program` and the line at which `module` first uses the feature, extension, property or
/// subgroup operation called `need`.
pub fn locate(module: &Module, program: &Program, need: &str) -> Option<(usize, u32)> {
    let index = Index::new(module);
    let brings_need = |&capability: &Capability| {
        let names = |way: &&vulkan_table::Way| {
            [&way.feature, &way.extension, &way.property, &way.subgroup_operation]
                .iter()
                .any(|name| name.as_deref() == Some(need))
        };
        vulkan_table::ways(capability).iter().any(names)
    };
    let declared = index.all(Op::Capability).filter_map(|at| Capability::from_u32(at.word(0)));
    let cause = declared.filter(brings_need).find_map(|capability| first_use(&index, capability))?;

    // Types, constants and global variables have no line, so follow them to their first use in a function.
    let mut tainted = Vec::new();
    let (mut in_function, mut line): (bool, Option<Instruction>) = (false, None);
    for at in module.instructions() {
        match at.op() {
            Some(Op::Label) => in_function = true,
            Some(Op::FunctionEnd) => (in_function, line) = (false, None),
            Some(Op::Line) if in_function => line = Some(at),
            _ => {}
        }
        let mut reached = at.offset == cause.offset;
        index.operands(&at, |_, operand| {
            reached |=
                matches!(operand, Operand::Id(_, id) | Operand::ResultType(id) if tainted.contains(&id));
        });
        match line {
            Some(line) if reached && !at.is(Op::Variable) => {
                let name = index.definition(line.word(0))?.string(1);
                return Some((program.files.iter().position(|file| file.name == name)?, line.word(1)));
            }
            _ if reached => tainted.extend(at.result().1),
            _ => {}
        }
    }
    None
}
