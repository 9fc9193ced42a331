//! Gives each copy of an unrolled loop's body the decorations of the original (SPIRV-Tools 5902).
//!
//! Without them, `precise` sums are reordered, `nonuniformEXT` indices are taken for uniform, and `mediump`
//! is lost. The unroller does copy instructions, so each decorated value is followed by a mark that holds
//! its id twice: as an operand, which each copy renames, and as a literal, which stays.

use std::collections::{HashMap, HashSet};

use rspirv::spirv::{LoopControl, Op};

use crate::spirv::{Instruction, Module, encode};

/// It takes an id and a literal, and only OpenCL kernels may have it.
const MARK: Op = Op::LifetimeStart;

fn asks_to_unroll(at: &Instruction) -> bool {
    at.is(Op::LoopMerge) && at.word(2) & LoopControl::UNROLL.bits() != 0
}

/// The ids that functions define.
fn local_ids(module: &Module) -> HashSet<u32> {
    module.instructions().skip_while(|at| !at.is(Op::Function)).filter_map(|at| at.result().1).collect()
}

/// Whether the module has both a loop to unroll and a decorated value.
pub fn is_at_risk(module: &Module) -> bool {
    module.instructions().any(|at| asks_to_unroll(&at)) && !decorations(module).is_empty()
}

/// For each decorated id of a function, what follows it in each of its decorations.
fn decorations(module: &Module) -> HashMap<u32, Vec<Vec<u32>>> {
    let (local, mut found) = (local_ids(module), HashMap::<u32, Vec<Vec<u32>>>::new());
    for at in module.instructions().filter(|at| at.is(Op::Decorate) && local.contains(&at.word(0))) {
        found.entry(at.word(0)).or_default().push(at.words_from(1).to_vec());
    }
    found
}

pub fn keeping_decorations(
    module: &Module,
    unroll: impl FnOnce(&Module) -> Result<Module, String>,
) -> Result<Module, String> {
    let before = decorations(module);
    let unrolled = unroll(&marked(module, |id| before.contains_key(&id)))?;
    let mut copies: HashMap<u32, Vec<u32>> = HashMap::new();
    for mark in unrolled.instructions().filter(|at| at.is(MARK) && at.word(0) != at.word(1)) {
        copies.entry(mark.word(1)).or_default().push(mark.word(0));
    }
    // The unroller also moves the decorations of a loop's variable to its last value, which may be anything.
    // So every decoration of a function's id is written anew.
    let (local, mut restored) = (local_ids(&unrolled), Vec::new());
    let mut originals: Vec<_> = before.into_iter().collect();
    originals.sort_unstable();
    for (original, decorations) in originals {
        let ids = [original].into_iter().chain(copies.remove(&original).unwrap_or_default());
        for id in ids.filter(|id| local.contains(id)) {
            restored.extend(
                decorations.iter().flat_map(|rest| encode(Op::Decorate, &[&[id], &rest[..]].concat())),
            );
        }
    }
    let mut repaired =
        unrolled.filtered(|at| !(at.is(MARK) || (at.is(Op::Decorate) && local.contains(&at.word(0)))));
    repaired.insert(&restored, |at| crate::spirv::grammar::opcode_name(at.opcode).starts_with("OpType"));
    Ok(repaired)
}

/// A mark stands at the end of its value's block, so that it comes after the phis and the variables. The phis
/// of a loop's header get none, since their copies are replaced with other values.
fn marked(module: &Module, is_decorated: impl Fn(u32) -> bool) -> Module {
    let mut waiting: Vec<(u32, bool)> = Vec::new();
    module.rewritten(|at, _| match at.op()? {
        Op::Label => {
            waiting.clear();
            None
        }
        op @ (Op::LoopMerge | Op::SelectionMerge | Op::Branch | Op::BranchConditional | Op::Switch) => {
            let values = waiting.drain(..).filter(|&(_, is_phi)| !(is_phi && op == Op::LoopMerge));
            Some(values.flat_map(|(id, _)| encode(MARK, &[id, id])).chain(encode(op, at.operands)).collect())
        }
        op => {
            waiting.extend(at.result().1.filter(|&id| is_decorated(id)).map(|id| (id, op == Op::Phi)));
            None
        }
    })
}
