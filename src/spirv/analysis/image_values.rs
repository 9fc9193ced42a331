//! Finds the values that are images or samplers, and the block in which each is made.

use rspirv::spirv::{Op, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::spirv::binary::{Encoded, Id, Module, References};
use crate::spirv::ir::{Index, Instruction};

pub struct ImageValues<'a> {
    module: &'a Module,
    /// Each value that could be made again anywhere, with its instruction and its block.
    made: FxHashMap<Id, (Encoded<'a>, Id)>,
}

/// Each instruction of the functions, with the label of its block.
fn with_blocks(module: &Module) -> impl Iterator<Item = (Encoded<'_>, Id)> {
    module.code().scan(Id(0), |block, encoded| {
        if encoded.is(Op::Label) {
            *block = encoded.result().unwrap_or(*block);
        }
        Some((encoded, *block))
    })
}

impl<'a> ImageValues<'a> {
    pub fn of(index: &Index<'a>) -> Self {
        let module = index.module;
        let is_type = |encoded: &Encoded| {
            encoded.is(Op::TypeImage)
                || encoded.is(Op::TypeSampler)
                || encoded.is(Op::TypeSampledImage)
        };
        let types =
            FxHashSet::from_iter(module.globals().filter(is_type).filter_map(Encoded::result));
        let mut made = FxHashMap::default();
        if types.is_empty() {
            return Self { module, made };
        }
        for (encoded, block) in with_blocks(module) {
            if !encoded.result_type().is_some_and(|ty| types.contains(&ty)) {
                continue;
            }
            let can_repeat = match encoded.decode() {
                // A function's own variable may hold another image by then.
                Instruction::Load { pointer, .. } => !matches!(
                    index.pointee(pointer),
                    Some((StorageClass::Function | StorageClass::Private, _))
                ),
                Instruction::SampledImage { .. }
                | Instruction::Image { .. }
                | Instruction::CopyObject { .. } => true,
                _ => false,
            };
            made.extend(
                encoded
                    .result()
                    .filter(|_| can_repeat)
                    .map(|id| (id, (encoded, block))),
            );
        }
        Self { module, made }
    }

    pub fn definition(&self, value: Id) -> Option<Encoded<'a>> {
        self.made.get(&value).map(|&(encoded, _)| encoded)
    }

    /// The images and samplers that an instruction takes, each with its place among the words.
    pub fn operands(&self, user: Encoded) -> Vec<(usize, Id)> {
        let words = user.words();
        // Few instructions take any, and this is quicker than the grammar.
        if !words[1..]
            .iter()
            .any(|&word| self.made.contains_key(&Id(word)))
        {
            return Vec::new();
        }
        let places = References::of(user).places(words.len());
        let operands = places.map(|place| (place, Id(words[place])));
        // One that comes later is in a phi, or in a module that is invalid anyway.
        let is_earlier = |&(_, id): &(usize, Id)| {
            !user.is(Op::Phi)
                && self
                    .definition(id)
                    .is_some_and(|made| made.offset < user.offset)
        };
        operands.filter(is_earlier).collect()
    }

    pub fn is_made_in(&self, value: Id, block: Id) -> bool {
        self.made
            .get(&value)
            .is_some_and(|&(_, home)| home == block)
    }

    /// The first value that is used outside its block.
    pub fn first_stray(&self) -> Option<Id> {
        if self.made.is_empty() {
            return None;
        }
        with_blocks(self.module).find_map(|(user, block)| {
            let mut operands = self.operands(user).into_iter().map(|(_, value)| value);
            operands.find(|&value| !self.is_made_in(value, block))
        })
    }
}
