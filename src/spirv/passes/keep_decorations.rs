//! Gives each copy of an unrolled loop's body the decorations of the original (SPIRV-Tools 5902).
//!
//! Without them, `precise` sums are reordered, `nonuniformEXT` indices are taken for uniform, and `mediump`
//! is lost. The unroller does copy instructions, so each decorated value is followed by a mark that holds
//! its id twice: as an operand, which each copy renames, and as a literal, which stays.

use std::collections::{BTreeMap, HashMap, HashSet};

use rspirv::spirv::{Decoration, LoopControl, Op};

use crate::spirv::binary::{Encoded, Id, Module};
use crate::spirv::ir::{Editor, Instruction};

/// Whether the module has both a loop to unroll and a decorated value.
pub fn is_at_risk(module: &Module) -> bool {
    let asks_to_unroll = |encoded: Encoded| matches!(encoded.decode(), Instruction::LoopMerge { loop_control, .. } if loop_control.contains(LoopControl::UNROLL));
    module
        .code()
        .filter(|encoded| encoded.is(Op::LoopMerge))
        .any(asks_to_unroll)
        && !decorations(module).is_empty()
}

pub fn across<E>(
    module: &Module,
    unroll: impl FnOnce(&Module) -> Result<Module, E>,
) -> Result<Module, E> {
    let before = decorations(module);
    let unrolled = unroll(&marked(module, |id| before.contains_key(&id)))?;
    // The unroller also moves the decorations of a loop's variable to its last value, which may be anything.
    // So every decoration of a function's id is written anew.
    let local = local_ids(&unrolled);
    let mut copies: HashMap<Id, Vec<Id>> = HashMap::new();
    let mut editor = Editor::for_copy_of(&unrolled);
    for encoded in unrolled.instructions() {
        match encoded.decode() {
            Instruction::LifetimeStart {
                pointer: copy,
                size: original,
            } => {
                copies
                    .entry(Id(original))
                    .or_default()
                    .extend((copy != Id(original)).then_some(copy));
            }
            Instruction::Decorate { target, .. } if local.contains(&target) => {}
            _ => editor.copy(encoded),
        }
    }
    for (original, decorations) in before {
        let ids = [original]
            .into_iter()
            .chain(copies.remove(&original).unwrap_or_default());
        for id in ids.filter(|id| local.contains(id)) {
            for &(decoration, parameters) in &decorations {
                editor.decorate(id, decoration, parameters);
            }
        }
    }
    Ok(editor.finish())
}

/// The ids that functions define.
fn local_ids(module: &Module) -> HashSet<Id> {
    module.code().filter_map(Encoded::result).collect()
}

/// The decorations of each id that a function defines, with their parameters.
fn decorations(module: &Module) -> BTreeMap<Id, Vec<(Decoration, &[u32])>> {
    let local = local_ids(module);
    let mut found: BTreeMap<Id, Vec<_>> = BTreeMap::new();
    for instruction in module.every_global(Op::Decorate) {
        if let Instruction::Decorate {
            target,
            decoration,
            parameters,
        } = instruction
            && local.contains(&target)
        {
            found
                .entry(target)
                .or_default()
                .push((decoration, parameters));
        }
    }
    found
}

/// A mark stands at the end of its value's block, so that it comes after the phis and the variables. The phis
/// of a loop's header get none, since their copies are replaced with other values.
fn marked(module: &Module, is_decorated: impl Fn(Id) -> bool) -> Module {
    let mut waiting: Vec<(Id, bool)> = Vec::new();
    module.rewritten(|editor, encoded| {
        match encoded.op() {
            Some(Op::Label) => waiting.clear(),
            Some(
                op @ (Op::LoopMerge
                | Op::SelectionMerge
                | Op::Branch
                | Op::BranchConditional
                | Op::Switch),
            ) => {
                for (id, _) in waiting
                    .drain(..)
                    .filter(|&(_, is_phi)| !(is_phi && op == Op::LoopMerge))
                {
                    // It takes an id and a literal, and only OpenCL kernels may have it.
                    editor.emit(Instruction::LifetimeStart {
                        pointer: id,
                        size: id.0,
                    });
                }
            }
            op => waiting.extend(
                encoded
                    .result()
                    .filter(|&id| is_decorated(id))
                    .map(|id| (id, op == Some(Op::Phi))),
            ),
        }
        editor.copy(encoded);
    })
}
