//! Hides from the optimiser the instructions that it folds wrongly when their operands are constants.
//!
//! Each is disguised as a pure instruction that no valid module has, and for which there is no folding rule.

use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use crate::spirv::{Index, Instruction, Module, encode};

/// Pairs of an instruction and its disguise, which is valid only with a boolean result.
const UNARY: [(Op, Op); 2] = [
    // The folder takes one word for each component, whatever its width (SPIRV-Tools 6321 and 6377).
    (Op::Bitcast, Op::Any),
    // To fold `-x / c` it flips bit 31 of `c`, even in a half.
    (Op::FNegate, Op::All),
];

/// It takes any float that is not 32 bits wide for a double (SPIRV-Tools 6293 and 6297). `IMix` is reserved.
const MIX: (Glsl, Glsl) = (Glsl::FMix, Glsl::IMix);

pub fn masked(module: &Module) -> Module {
    let (index, glsl) = (Index::new(module), module.imports("GLSL.std.450"));
    let is_narrow = |ty: &Instruction| (1..4).contains(&index.element_type(ty).size());
    module.rewritten(|at, _| {
        let disguised = match UNARY.iter().find(|(op, _)| at.is(*op)) {
            Some((_, disguise)) => encode(*disguise, at.operands),
            None => renumbered(at, &glsl, MIX.0, MIX.1)?,
        };
        let operand = index.type_of(at.word(2)).filter(|_| at.is(Op::Bitcast));
        index.definition(at.word(0)).into_iter().chain(operand).any(is_narrow).then_some(disguised)
    })
}

pub fn unmasked(module: &Module) -> Module {
    let (index, glsl) = (Index::new(module), module.imports("GLSL.std.450"));
    module.rewritten(|at, _| match UNARY.iter().find(|(_, disguise)| at.is(*disguise)) {
        Some((op, _)) => {
            index.defined_as(at.word(0), Op::TypeBool).is_none().then(|| encode(*op, at.operands))
        }
        None => renumbered(at, &glsl, MIX.1, MIX.0),
    })
}

fn renumbered(at: &Instruction, glsl: &[u32], from: Glsl, to: Glsl) -> Option<Vec<u32>> {
    let is_wanted = at.is(Op::ExtInst) && glsl.contains(&at.word(2)) && at.word(3) == from as u32;
    is_wanted.then(|| encode(Op::ExtInst, &[&at.operands[..3], &[to as u32], at.words_from(4)].concat()))
}
