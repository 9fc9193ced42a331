//! What lowering needs of a module whatever its constants are, worked out once.

use rustc_hash::FxHashMap;

use crate::devices::simulator::unsupported::Unsupported;
use crate::spirv::analysis::{ControlFlow, Loops};
use crate::spirv::binary::{Id, Module};
use crate::spirv::ir::{Block, Functions, Index};

pub struct Source<'a> {
    pub index: Index<'a>,
    pub(super) functions: FxHashMap<Id, Function<'a>>,
}

pub(super) struct Function<'a> {
    pub parameters: Vec<Id>,
    /// Those that can be reached, with each construct before its merge block.
    pub blocks: Vec<Block<'a>>,
}

/// The machine counts on every branch backwards being a turn of the loop that it is in.
fn order(flow: &ControlFlow, blocks: &[Block]) -> Result<Vec<usize>, Unsupported> {
    let (order, loops) = (flow.structured_order(blocks)?, Loops::of(blocks, flow)?);
    let mut has_come = vec![false; blocks.len()];
    for &block in &order {
        has_come[block] = true;
        let header = loops.innermost(block).map(|around| around.header);
        if flow
            .successors(block)
            .iter()
            .any(|&next| has_come[next] && Some(next) != header)
        {
            return Err(Unsupported::Feature("control flow that is not structured"));
        }
    }
    Ok(order)
}

impl<'a> Source<'a> {
    pub fn of(module: &'a Module) -> Result<Self, Unsupported> {
        let (index, all) = (Index::new(module), Functions::of(module)?);
        let mut functions = FxHashMap::default();
        for function in all.iter() {
            let blocks = all.blocks(function);
            let order = order(&ControlFlow::of(&index, blocks)?, blocks)?;
            let body = blocks
                .first()
                .map_or(function.offsets.end, |entry| entry.offsets.start);
            let parameters = module
                .between(function.offsets.start..body)
                .filter(|encoded| encoded.is(rspirv::spirv::Op::FunctionParameter))
                .filter_map(|encoded| encoded.result())
                .collect();
            let blocks = order.iter().map(|&block| blocks[block].clone()).collect();
            functions.insert(function.id, Function { parameters, blocks });
        }
        Ok(Self { index, functions })
    }
}
