//! Hides from the optimiser the instructions that it folds wrongly when their operands are constants.
//!
//! Each is disguised as a pure instruction that no valid module has, and for which there is no folding rule.

use rspirv::spirv::Op;

use crate::spirv::{Index, Instruction, Module, encode};

pub fn masked(module: &Module) -> Module {
    let index = Index::new(module);
    module.rewritten(|at, _| is_risky_bitcast(at, &index).then(|| encode(Op::Any, at.operands)))
}

pub fn unmasked(module: &Module) -> Module {
    let index = Index::new(module);
    module.rewritten(|at, _| {
        let is_mask = at.is(Op::Any) && index.defined_as(at.word(0), Op::TypeBool).is_none();
        is_mask.then(|| encode(Op::Bitcast, at.operands))
    })
}

/// The folder takes one word for each component, whatever its width (SPIRV-Tools 6321 and 6377).
fn is_risky_bitcast(at: &Instruction, index: &Index) -> bool {
    let is_narrow = |ty: &Instruction| (1..4).contains(&index.element_type(ty).size());
    at.is(Op::Bitcast) && index.definition(at.word(0)).into_iter().chain(index.type_of(at.word(2))).any(is_narrow)
}
