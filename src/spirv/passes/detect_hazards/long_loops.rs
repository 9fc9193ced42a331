//! Ends loops that run past a budget, and notes that they did.

use std::collections::HashMap;

use rspirv::spirv::Op;

use super::hazard::Hazard;
use super::recorder::Recorder;
use crate::spirv::analysis::{ControlFlow, Loops};
use crate::spirv::binary::{Id, ParseError};
use crate::spirv::ir::{BinaryOp, Functions, Index, Instruction, UnaryOp};

pub struct LoopLimit {
    /// By offset, the conditional branches that can leave their loop, and the condition on which each does.
    exits: HashMap<usize, bool>,
    /// The variable that counts the turns of all loops.
    turns: Id,
    budget: u32,
}

impl LoopLimit {
    pub fn new(recorder: &mut Recorder, budget: u32) -> Result<Self, ParseError> {
        Ok(Self {
            exits: exits(recorder.index)?,
            turns: recorder.private_word(),
            budget,
        })
    }

    /// The condition for the branch at `offset`: its own, unless it can leave a loop and the budget is spent.
    pub fn condition(&self, recorder: &mut Recorder, offset: usize, own: Id) -> Id {
        let Some(&leaves_if) = self.exits.get(&offset) else {
            return own;
        };
        let [one, budget] = [1, self.budget].map(|n| recorder.editor.uint(n));
        let before = recorder.editor.load(recorder.uint, self.turns);
        let turns = recorder.compute(BinaryOp::IAdd, before, one);
        recorder.editor.store(self.turns, turns);
        let spent = recorder.test(BinaryOp::UGreaterThan, turns, budget);
        recorder.note_if(Hazard::LongLoop, spent);
        if leaves_if {
            return recorder.test(BinaryOp::LogicalOr, own, spent);
        }
        let boolean = recorder.editor.bool_type();
        let unspent = recorder.editor.unary(UnaryOp::LogicalNot, boolean, spent);
        recorder.test(BinaryOp::LogicalAnd, own, unspent)
    }
}

fn exits(index: &Index) -> Result<HashMap<usize, bool>, ParseError> {
    let functions = Functions::of(index.module)?;
    let mut exits = HashMap::new();
    for function in functions.iter() {
        let blocks = functions.blocks(function);
        let flow = ControlFlow::of(index, blocks)?;
        let loops = Loops::of(blocks, &flow)?;
        let is_empty = |block: usize| {
            let mut instructions = index.module.between(blocks[block].offsets.clone());
            instructions.all(|encoded| {
                matches!(
                    encoded.op(),
                    Some(Op::Label | Op::Line | Op::NoLine | Op::Branch)
                )
            })
        };
        for (position, block) in blocks.iter().enumerate() {
            let branch = block.terminator;
            if let Some(holder) = loops.innermost(position)
                && let Instruction::BranchConditional {
                    true_label,
                    false_label,
                    ..
                } = branch.decode()
            {
                for (condition, label) in [(false, false_label), (true, true_label)] {
                    let target = flow.position(label, branch)?;
                    if target == holder.merge
                        || (flow.successors(target) == [holder.merge] && is_empty(target))
                    {
                        exits.insert(branch.offset, condition);
                    }
                }
            }
        }
    }
    Ok(exits)
}
