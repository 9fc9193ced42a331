//! Splits a module's code into functions and blocks.

use std::ops::Range;

use rspirv::grammar::reflect::is_block_terminator;
use rspirv::spirv::Op;

use crate::spirv::binary::{Encoded, Id, Malformation, Module, ParseError};

#[derive(Clone, Debug)]
pub struct Block<'a> {
    pub label: Id,
    /// From the label to the end of the terminator.
    pub offsets: Range<usize>,
    /// The `OpLoopMerge` or `OpSelectionMerge` of a block that heads a construct.
    pub merge: Option<Encoded<'a>>,
    pub terminator: Encoded<'a>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub id: Id,
    /// From the `OpFunction` to the end of the `OpFunctionEnd`.
    pub offsets: Range<usize>,
    blocks: Range<usize>,
}

/// All functions in the module's order, with their blocks in one array.
pub struct Functions<'a> {
    functions: Vec<Function>,
    blocks: Vec<Block<'a>>,
}

impl<'a> Functions<'a> {
    pub fn of(module: &'a Module) -> Result<Self, ParseError> {
        let mut all = Self {
            functions: Vec::new(),
            blocks: Vec::new(),
        };
        let mut code = module.code();
        while let Some(encoded) = code.next() {
            match encoded.result().filter(|_| encoded.is(Op::Function)) {
                Some(id) => all.read_function(id, encoded, &mut code)?,
                None => allow_outside_blocks(encoded)?,
            }
        }
        Ok(all)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Function> {
        self.functions.iter()
    }

    /// The entry block comes first.
    pub fn blocks(&self, function: &Function) -> &[Block<'a>] {
        &self.blocks[function.blocks.clone()]
    }

    fn read_function(
        &mut self,
        id: Id,
        start: Encoded<'a>,
        code: &mut impl Iterator<Item = Encoded<'a>>,
    ) -> Result<(), ParseError> {
        let first_block = self.blocks.len();
        // Its terminator is, so far, only its latest instruction.
        let mut open: Option<Block> = None;
        for encoded in code.take_while(|encoded| !encoded.is(Op::Function)) {
            if encoded.is(Op::Label) || encoded.is(Op::FunctionEnd) {
                match open.take() {
                    // An instruction that is newer than the grammar may be a terminator.
                    Some(block) if block.terminator.op().is_none() => self.blocks.push(block),
                    Some(block) => {
                        return Err(block
                            .terminator
                            .damage(Malformation::UnendedBlock(block.label)));
                    }
                    None => {}
                }
                let offsets = encoded.offset..encoded.end();
                let Some(label) = encoded.result() else {
                    let blocks = first_block..self.blocks.len();
                    self.functions.push(Function {
                        id,
                        offsets: start.offset..offsets.end,
                        blocks,
                    });
                    return Ok(());
                };
                open = Some(Block {
                    label,
                    offsets,
                    merge: None,
                    terminator: encoded,
                });
            } else if let Some(block) = &mut open {
                block.offsets.end = encoded.end();
                block.terminator = encoded;
                if encoded.is(Op::LoopMerge) || encoded.is(Op::SelectionMerge) {
                    block.merge = Some(encoded);
                } else if encoded.op().is_some_and(is_block_terminator) {
                    self.blocks.extend(open.take());
                }
            } else if !(encoded.is(Op::FunctionParameter) && self.blocks.len() == first_block) {
                allow_outside_blocks(encoded)?;
            }
        }
        Err(start.damage(Malformation::UnendedFunction(id)))
    }
}

/// Only debug information may stand between blocks and between functions.
fn allow_outside_blocks(encoded: Encoded) -> Result<(), ParseError> {
    match encoded.op() {
        None | Some(Op::Line | Op::NoLine | Op::ExtInst | Op::ExtInstWithForwardRefsKHR) => Ok(()),
        Some(_) => Err(encoded.damage(Malformation::OutsideBlock(encoded.opcode()))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spirv::samples::with_main;

    #[test]
    fn a_function_is_split_at_its_labels() {
        let module = with_main(
            "%a = OpLabel
             OpSelectionMerge %c None
             OpBranchConditional %true %b %c
             %b = OpLabel
             OpKill
             OpNoLine
             %c = OpLabel
             OpReturn",
        );
        let functions = Functions::of(&module).unwrap();
        let blocks = functions.blocks(functions.iter().next().unwrap());
        let shapes: Vec<_> = blocks
            .iter()
            .map(|block| (block.merge.is_some(), block.terminator.op().unwrap()))
            .collect();
        assert_eq!(
            shapes,
            [
                (true, Op::BranchConditional),
                (false, Op::Kill),
                (false, Op::Return)
            ]
        );
    }

    #[test]
    fn damage_to_the_structure_is_named_with_its_word() {
        let fault = |body: &str| Functions::of(&with_main(body)).err().unwrap().to_string();
        assert_eq!(
            fault("%a = OpLabel\n%b = OpLabel\nOpReturn"),
            "broken SPIR-V at word 36: the block %6 does not end with a branch or a return"
        );
        assert_eq!(
            fault("%a = OpLabel\nOpReturn\nOpReturn"),
            "broken SPIR-V at word 39: OpReturn stands outside any block"
        );
        let whole = with_main("%a = OpLabel\nOpReturn");
        let cut = Module::from_words(whole.words()[..whole.words().len() - 1].to_vec()).unwrap();
        assert_eq!(
            Functions::of(&cut).err().unwrap().to_string(),
            "broken SPIR-V at word 31: the function %1 has no end"
        );
    }
}
