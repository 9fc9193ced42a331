//! Opcodes, and what the grammar says of them.

use std::fmt;
use std::sync::LazyLock;

use rspirv::grammar::{self, OperandKind};
use rspirv::spirv::Op;

pub type GrammarEntry = &'static grammar::Instruction<'static>;

/// Any opcode, even one that is newer than the grammar.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Opcode(pub u16);

/// Which ids stand in front of an instruction's other operands.
#[derive(Clone, Copy, Default)]
pub(super) enum ResultShape {
    #[default]
    None,
    Untyped,
    Typed,
}

/// By opcode, since rspirv's own look-up is a linear search.
static TABLE: LazyLock<Vec<(Option<GrammarEntry>, ResultShape)>> = LazyLock::new(|| {
    let mut table = Vec::new();
    for entry in grammar::INSTRUCTION_TABLE.iter() {
        let shape = match entry.operands.first().map(|operand| operand.kind) {
            Some(OperandKind::IdResultType) => ResultShape::Typed,
            Some(OperandKind::IdResult) => ResultShape::Untyped,
            _ => ResultShape::None,
        };
        table.resize(
            table.len().max(entry.opcode as usize + 1),
            Default::default(),
        );
        table[entry.opcode as usize] = (Some(entry), shape);
    }
    table
});

impl Opcode {
    /// `None` when the opcode is newer than the grammar.
    pub fn grammar(self) -> Option<GrammarEntry> {
        TABLE.get(usize::from(self.0))?.0
    }

    /// `None` when the opcode is newer than the grammar.
    pub fn op(self) -> Option<Op> {
        self.grammar().map(|entry| entry.opcode)
    }

    pub(super) fn result_shape(self) -> ResultShape {
        TABLE
            .get(usize::from(self.0))
            .map_or(ResultShape::None, |row| row.1)
    }
}

impl From<Op> for Opcode {
    fn from(op: Op) -> Self {
        Self(op as u16)
    }
}

impl fmt::Display for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.grammar() {
            Some(entry) => write!(f, "Op{}", entry.opname),
            None => write!(f, "opcode {}", self.0),
        }
    }
}
