//! What the optimiser knows of an instruction beside its words, in the input and in the output alike.

use std::num::NonZeroU32;

use super::decorations::DecorationSet;
use super::effects::Effect;
use crate::spirv::binary::{Encoded, References};

/// An instruction inside a function that has a result has it in this word, after its type.
pub const RESULT_WORD: usize = 2;

/// An `OpLine` of the input module.
#[derive(Clone, Copy, PartialEq)]
pub struct SourceLine(NonZeroU32);

impl SourceLine {
    pub fn of(encoded: Encoded) -> Option<Self> {
        NonZeroU32::new(encoded.offset as u32).map(Self)
    }

    pub fn offset(self) -> usize {
        self.0.get() as usize
    }
}

#[derive(Clone, Copy)]
pub struct Traits {
    pub references: References,
    pub has_result: bool,
    pub effect: Effect,
    pub decorations: DecorationSet,
    pub line: Option<SourceLine>,
}
