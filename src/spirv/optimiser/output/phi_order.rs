//! Orders the phis of a block as glslc does: the one whose value is needed first stands last.
//!
//! The order means nothing, but it reaches a driver's allocation of registers, and kernels are tuned with glslc.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::layout::{BlockOrder, Ending};
use crate::spirv::binary::Id;
use crate::spirv::optimiser::ssa::{JoinKey, Origin, Ssa};

/// How many phis are needed before each one.
pub struct PhiOrder(FxHashMap<Id, usize>);

impl PhiOrder {
    pub fn of(ssa: &Ssa, order: &BlockOrder) -> Self {
        let mut ranks = FxHashMap::default();
        let mut needed = Vec::new();
        for block in &order.blocks {
            let last = match block.ending {
                Ending::Conditional { condition, .. } => Some(condition),
                Ending::Switch { selector, .. } => Some(selector),
                _ => None,
            };
            let operands = block.ops.iter().flat_map(|&op| ssa.operands(op));
            for operand in operands.chain(last) {
                needed.push(operand);
                while let Some(value) = needed.pop().map(|it| ssa.resolved(it)) {
                    if let Origin::Parameter { join, position } = ssa.origin(value)
                        && !ranks.contains_key(&value)
                    {
                        ranks.insert(value, ranks.len());
                        needed.extend(ssa.arguments(join, position));
                    }
                }
            }
        }
        Self(ranks)
    }

    /// Gives the positions of a join's parameters, in the order of their phis.
    pub fn positions(&self, ssa: &Ssa, join: JoinKey) -> Vec<usize> {
        let parameters = &ssa.joins[join].parameters;
        let mut positions = Vec::from_iter(0..parameters.len());
        positions.sort_by_key(|&position| Reverse(self.0.get(&parameters[position])));
        positions
    }
}
