//! The structured loops of a function, and the blocks that each holds.

use super::control_flow::ControlFlow;
use super::dominators::Dominators;
use crate::spirv::binary::ParseError;
use crate::spirv::ir::{Block, Instruction};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Loop {
    pub header: usize,
    /// The block that comes after the loop.
    pub merge: usize,
}

pub struct Loops {
    /// For each block, the innermost loop that holds it.
    innermost: Vec<Option<Loop>>,
}

impl Loops {
    /// A loop holds the blocks that its header dominates and its merge block does not.
    pub fn of(blocks: &[Block], flow: &ControlFlow) -> Result<Self, ParseError> {
        let dominators = Dominators::of(flow, blocks.len());
        let mut innermost: Vec<Option<Loop>> = vec![None; blocks.len()];
        // For a header, the loop around its own.
        let mut around: Vec<Option<Loop>> = vec![None; blocks.len()];
        for &block in &flow.reverse_postorder {
            let mut holder = dominators
                .immediate(block)
                .and_then(|parent| innermost[parent]);
            if let Some(ended) = holder.filter(|holder| holder.merge == block) {
                holder = around[ended.header];
            }
            around[block] = holder;
            innermost[block] = match blocks[block]
                .merge
                .map(|encoded| (encoded, encoded.decode()))
            {
                Some((encoded, Instruction::LoopMerge { merge_block, .. })) => Some(Loop {
                    header: block,
                    merge: flow.position(merge_block, encoded)?,
                }),
                _ => holder,
            };
        }
        Ok(Self { innermost })
    }

    pub fn innermost(&self, block: usize) -> Option<Loop> {
        self.innermost[block]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spirv::ir::{Functions, Index};
    use crate::spirv::samples::with_main;

    #[test]
    fn a_block_after_an_inner_loop_belongs_to_the_outer_one() {
        let module = with_main(
            "%entry = OpLabel
             OpBranch %outer
             %outer = OpLabel
             OpLoopMerge %end %latch None
             OpBranchConditional %true %inner %end
             %inner = OpLabel
             OpLoopMerge %after %inner None
             OpBranchConditional %true %inner %after
             %after = OpLabel
             OpBranch %latch
             %latch = OpLabel
             OpBranch %outer
             %end = OpLabel
             OpReturn",
        );
        let functions = Functions::of(&module).unwrap();
        let blocks = functions.blocks(functions.iter().next().unwrap());
        let loops = Loops::of(
            blocks,
            &ControlFlow::of(&Index::new(&module), blocks).unwrap(),
        )
        .unwrap();
        let outer = Some(Loop {
            header: 1,
            merge: 5,
        });
        let inner = Some(Loop {
            header: 2,
            merge: 3,
        });
        assert_eq!(
            (0..6)
                .map(|block| loops.innermost(block))
                .collect::<Vec<_>>(),
            [None, outer, inner, outer, outer, None]
        );
    }
}
