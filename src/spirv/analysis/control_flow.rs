//! The edges between a function's blocks. A block is known by its position in the function.

use std::collections::HashMap;

use super::lists::Lists;
use crate::spirv::binary::{Encoded, Id, Malformation, ParseError};
use crate::spirv::ir::{Block, Index, Instruction};

pub struct ControlFlow {
    positions: HashMap<Id, usize>,
    successors: Lists<usize>,
    predecessors: Lists<usize>,
    /// The blocks that the entry reaches, each before its successors except along a loop's back edge.
    pub reverse_postorder: Vec<usize>,
}

impl ControlFlow {
    pub fn of(index: &Index, blocks: &[Block]) -> Result<Self, ParseError> {
        let positions = blocks
            .iter()
            .enumerate()
            .map(|(position, block)| (block.label, position))
            .collect();
        let mut edges = Vec::new();
        for (from, block) in blocks.iter().enumerate() {
            let mut add = |label| -> Result<(), ParseError> {
                edges.push((from, position(&positions, label, block.terminator)?));
                Ok(())
            };
            match block.terminator.decode() {
                Instruction::Branch { target_label } => add(target_label)?,
                Instruction::BranchConditional {
                    true_label,
                    false_label,
                    ..
                } => {
                    add(true_label)?;
                    add(false_label)?;
                }
                Instruction::Switch {
                    selector,
                    default,
                    cases,
                } => {
                    add(default)?;
                    cases
                        .iter(index.is_wide(selector))
                        .try_for_each(|(_, label)| add(label))?;
                }
                _ => {}
            }
        }
        edges.sort_unstable();
        edges.dedup();
        let successors = Lists::group(blocks.len(), &edges);
        let reversed: Vec<_> = edges.iter().map(|&(from, to)| (to, from)).collect();
        Ok(Self {
            positions,
            predecessors: Lists::group(blocks.len(), &reversed),
            reverse_postorder: reverse_postorder(blocks.len(), &successors),
            successors,
        })
    }

    /// The same edges backwards. Its entry stands for the function's end, and block `b` has the position `b + 1`.
    #[cfg(feature = "programs")]
    pub fn reversed(&self, count: usize) -> Self {
        let mut edges = Vec::new();
        for block in 0..count {
            edges.extend(self.successors(block).is_empty().then_some((0, block + 1)));
            edges.extend(self.successors(block).iter().map(|&to| (to + 1, block + 1)));
        }
        let successors = Lists::group(count + 1, &edges);
        let turned = Vec::from_iter(edges.iter().map(|&(from, to)| (to, from)));
        Self {
            positions: HashMap::new(),
            predecessors: Lists::group(count + 1, &turned),
            reverse_postorder: reverse_postorder(count + 1, &successors),
            successors,
        }
    }

    /// The block with a label that `user` names.
    pub fn position(&self, label: Id, user: Encoded) -> Result<usize, ParseError> {
        position(&self.positions, label, user)
    }

    /// The blocks that the entry reaches, with all of a construct before its merge block, and a loop's body before
    /// its continue target.
    pub fn structured_order(&self, blocks: &[Block]) -> Result<Vec<usize>, ParseError> {
        let mut edges = Vec::new();
        for (from, block) in blocks.iter().enumerate() {
            edges.extend(self.successors(from).iter().map(|&to| (from, to)));
            let Some(merge) = block.merge else { continue };
            let ends = match merge.decode() {
                Instruction::LoopMerge {
                    merge_block,
                    continue_target,
                    ..
                } => vec![continue_target, merge_block],
                Instruction::SelectionMerge { merge_block, .. } => vec![merge_block],
                _ => Vec::new(),
            };
            for label in ends {
                edges.push((from, self.position(label, merge)?));
            }
        }
        let mut is_reached = vec![false; blocks.len()];
        self.reverse_postorder
            .iter()
            .for_each(|&block| is_reached[block] = true);
        let mut order = reverse_postorder(blocks.len(), &Lists::group(blocks.len(), &edges));
        order.retain(|&block| is_reached[block]);
        Ok(order)
    }

    pub fn successors(&self, block: usize) -> &[usize] {
        self.successors.get(block)
    }

    pub fn predecessors(&self, block: usize) -> &[usize] {
        self.predecessors.get(block)
    }
}

fn position(positions: &HashMap<Id, usize>, label: Id, user: Encoded) -> Result<usize, ParseError> {
    positions.get(&label).copied().ok_or_else(|| {
        user.damage(Malformation::NoSuchBlock {
            opcode: user.opcode(),
            label,
        })
    })
}

fn reverse_postorder(count: usize, successors: &Lists<usize>) -> Vec<usize> {
    let mut order = Vec::new();
    let mut seen = vec![false; count];
    let mut path = Vec::new();
    if let Some(entry) = seen.first_mut() {
        *entry = true;
        path.push((0, successors.get(0).iter()));
    }
    while let Some((block, rest)) = path.last_mut() {
        match rest.rfind(|&&next| !seen[next]) {
            Some(&next) => {
                seen[next] = true;
                path.push((next, successors.get(next).iter()));
            }
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}
