//! What lowering needs of a module whatever its constants are, worked out once.

use rustc_hash::FxHashMap;

use crate::simulator::unsupported::Unsupported;
use crate::spirv::analysis::ControlFlow;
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

impl<'a> Source<'a> {
    pub fn of(module: &'a Module) -> Result<Self, Unsupported> {
        let (index, all) = (Index::new(module), Functions::of(module)?);
        let mut functions = FxHashMap::default();
        for function in all.iter() {
            let blocks = all.blocks(function);
            let order = ControlFlow::of(&index, blocks)?.structured_order(blocks)?;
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
