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

/// Instructions that are newer than the grammar, each with its name and an older one that has the same operands. All
/// are pure.
const NEWER: [(Opcode, &str, Op); 4] = [
    (Opcode::BITCAST_EXTRACT, "BitcastExtractEXT", Op::IAdd),
    (Opcode(6916), "FDot2MixAcc32VALVE", Op::Select),
    (Opcode(6917), "FDot2MixAcc16VALVE", Op::Select),
    (Opcode(6918), "FDot4MixAcc32VALVE", Op::Select),
];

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
    for (opcode, ..) in NEWER {
        table.resize(
            table.len().max(usize::from(opcode.0) + 1),
            Default::default(),
        );
        table[usize::from(opcode.0)].1 = ResultShape::Typed;
    }
    table
});

impl Opcode {
    pub const BITCAST_EXTRACT: Self = Self(4195);

    fn newer(self) -> Option<(&'static str, Op)> {
        let found = NEWER.iter().find(|(opcode, ..)| *opcode == self);
        found.map(|&(_, name, like)| (name, like))
    }

    /// Whether it is newer than the grammar, and yet known to be pure and to have only ids as operands.
    pub fn is_newer_and_pure(self) -> bool {
        self.newer().is_some()
    }

    pub(super) fn operands(self) -> Option<&'static [grammar::LogicalOperand]> {
        let like = || Self::from(self.newer()?.1).grammar();
        Some(self.grammar().or_else(like)?.operands)
    }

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
        let newer = || self.newer().map(|(name, _)| name);
        match self.grammar().map(|entry| entry.opname).or_else(newer) {
            Some(name) => write!(f, "Op{name}"),
            None => write!(f, "opcode {}", self.0),
        }
    }
}
