//! Adds instructions to the body that is being built, and numbers values: a pure instruction that has been added
//! before, in this body or one around it, is not added again.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::code::{Body, Code, NO_ID, Op, Origin, Statement, result_place};
use super::effects::{Effect, effect_of};
use super::styles::Style;
use crate::spirv::binary::{Encoded, Id, References};
use crate::spirv::ir::Instruction;

pub struct Builder<'a, 'b> {
    pub code: &'b mut Code<'a>,
    pub body: Body,
    /// Of the instruction of the source that is being replaced.
    pub line: u32,
    pub precision: Style,
    /// From the hash of an instruction to its number.
    numbered: FxHashMap<u64, usize>,
    /// The keys of `numbered`, in the order in which they came.
    history: Vec<u64>,
}

impl<'a, 'b> Builder<'a, 'b> {
    pub fn new(code: &'b mut Code<'a>) -> Self {
        Self {
            code,
            body: Vec::new(),
            line: 0,
            precision: Style::PLAIN,
            numbered: FxHashMap::default(),
            history: Vec::new(),
        }
    }

    /// A point to go back to with `forget_since`.
    pub fn mark(&self) -> usize {
        self.history.len()
    }

    /// What was added since then does not dominate what follows.
    pub fn forget_since(&mut self, mark: usize) {
        self.history
            .drain(mark..)
            .for_each(|key| _ = self.numbered.remove(&key));
    }

    /// `words` has `NO_ID` for its result. Gives the value, or `NO_ID` if there is none.
    pub fn add(&mut self, words: &[u32], op: Op) -> Id {
        let key = (op.effect <= Effect::Pure).then(|| FxBuildHasher.hash_one((words, op.style)));
        if let Some(&earlier) = key.and_then(|key| self.numbered.get(&key)) {
            let (theirs, place) = (
                self.code.encoded(earlier).words(),
                result_place(Encoded::at_start_of(words)),
            );
            if theirs[..place] == words[..place]
                && theirs[place + 1..] == words[place + 1..]
                && self.code.ops[earlier].style == op.style
            {
                return Id(theirs[place]);
            }
        }
        let number = self.code.store(words, op, Origin::Op);
        self.body.push(Statement::Op(number));
        if let Some(key) = key {
            self.numbered.insert(key, number);
            self.history.push(key);
        }
        self.code.ops[number].result.unwrap_or(NO_ID)
    }

    /// The words of an instruction that the source does not have, and what else is known of it.
    pub fn describe(&self, instruction: Instruction) -> (Vec<u32>, Op) {
        let mut words = Vec::with_capacity(8);
        instruction.encode(&mut words);
        let encoded = Encoded::at_start_of(&words);
        let op = Op {
            start: 0,
            result: encoded.result(),
            references: References::of(encoded),
            effect: effect_of(self.code.index, instruction),
            style: self.precision,
            line: self.line,
        };
        (words, op)
    }

    pub fn emit(&mut self, instruction: Instruction) -> Id {
        let (words, op) = self.describe(instruction);
        self.add(&words, op)
    }

    /// Ends the body with an instruction that leaves the function.
    pub fn stop(&mut self, words: &[u32], op: Op) {
        let number = self.code.store(words, op, Origin::Op);
        self.body.push(Statement::Stop(number));
    }
}
