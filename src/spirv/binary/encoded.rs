//! One instruction as it lies in a module.

use rspirv::spirv::Op;

use super::error::Damage;
use super::id::Id;
use super::opcode::{Opcode, ResultShape};

/// An instruction whose operands are still words. `decode` gives them their names and types.
#[derive(Clone, Copy, Debug)]
pub struct Encoded<'a> {
    /// In words from the start of the module.
    pub offset: usize,
    /// Never empty.
    pub(super) words: &'a [u32],
}

impl<'a> Encoded<'a> {
    pub fn opcode(self) -> Opcode {
        Opcode(self.words[0] as u16)
    }

    /// `None` when the instruction is newer than the grammar.
    pub fn op(self) -> Option<Op> {
        self.opcode().op()
    }

    pub fn is(self, op: Op) -> bool {
        self.opcode() == op.into()
    }

    pub fn result(self) -> Option<Id> {
        let position = match self.opcode().result_shape() {
            ResultShape::None => return None,
            ResultShape::Untyped => 1,
            ResultShape::Typed => 2,
        };
        self.words.get(position).copied().map(Id)
    }

    pub fn result_type(self) -> Option<Id> {
        match self.opcode().result_shape() {
            ResultShape::Typed => self.words.get(1).copied().map(Id),
            _ => None,
        }
    }

    /// The offset of the next instruction.
    pub fn end(self) -> usize {
        self.offset + self.words.len()
    }

    pub fn damage<F>(self, fault: F) -> Damage<F> {
        Damage {
            offset: self.offset,
            fault,
        }
    }

    /// The instruction at the start of `words`, which is not yet part of a module.
    #[cfg(feature = "compiler")]
    pub(in crate::spirv) fn at_start_of(words: &'a [u32]) -> Self {
        Self {
            offset: 0,
            words: &words[..(words[0] >> 16) as usize],
        }
    }

    /// For `spirv::ir`, which gives the words their meaning.
    pub(in crate::spirv) fn words(self) -> &'a [u32] {
        self.words
    }
}
