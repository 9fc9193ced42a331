//! What can be wrong with a module's words.

use super::id::Id;
use super::opcode::Opcode;

/// A fault of any kind, and where in the module it is.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("broken SPIR-V at word {offset}: {fault}")]
pub struct Damage<F> {
    /// In words from the start of the file.
    pub offset: usize,
    pub fault: F,
}

impl<F> Damage<F> {
    /// The same, as one of a wider kind of faults.
    pub fn widen<Wider: From<F>>(self) -> Damage<Wider> {
        Damage {
            offset: self.offset,
            fault: self.fault.into(),
        }
    }
}

pub type ParseError = Damage<Malformation>;

/// Why some bytes are not a module.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Malformation {
    #[error("the file does not start with the magic number")]
    NoMagicNumber,
    #[error("the file ends inside a word")]
    EndsInsideWord,
    #[error("the file ends inside the header")]
    EndsInsideHeader,
    #[error("the header's bound of {0} ids is over the limit of {limit}", limit = Id::LIMIT)]
    TooManyIds(u32),
    #[error("{0} has a word count of 0")]
    NoWords(Opcode),
    #[error("{opcode} has {count} words, but the file ends after {left}")]
    EndsInsideInstruction {
        opcode: Opcode,
        count: usize,
        left: usize,
    },
    #[error("{0} ends before its operands do")]
    MissingOperand(Opcode),
    #[error("{0} has a string with no end")]
    UnendedString(Opcode),
    #[error("{opcode} defines {id}, which is not below the header's bound of {bound}")]
    IdPastBound { opcode: Opcode, id: Id, bound: u32 },
    #[error("{0} stands outside any block")]
    OutsideBlock(Opcode),
    #[error("the block {0} does not end with a branch or a return")]
    UnendedBlock(Id),
    #[error("the function {0} has no end")]
    UnendedFunction(Id),
    #[error("{opcode} names {label}, which is not a block of its function")]
    NoSuchBlock { opcode: Opcode, label: Id },
}
