//! One instruction of the input, which may even be newer than the grammar.

use std::ops::Range;

use rspirv::spirv::{Op, StorageClass};

use crate::spirv::binary::{Encoded, Id, References};
use crate::spirv::ir::{Index, Instruction};
use crate::spirv::optimiser::declined::{Declined, Result};
use crate::spirv::optimiser::decorations::{DecorationSet, Decorations};
use crate::spirv::optimiser::effects::{Effect, effect_of};
use crate::spirv::optimiser::traits::{RESULT_WORD, SourceLine, Traits};

#[derive(Clone, Copy)]
pub struct Original<'a> {
    pub encoded: Encoded<'a>,
    pub traits: Traits,
}

impl<'a> Original<'a> {
    /// `function` holds the offsets of the function that the instruction is in.
    pub fn read(
        encoded: Encoded<'a>,
        line: Option<SourceLine>,
        function: &Range<usize>,
        index: &Index<'a>,
        all_decorations: &Decorations,
    ) -> Result<Self> {
        let words = encoded.words();
        let references = if encoded.is(Op::CooperativeMatrixLoadTensorNV) {
            // Its last mask has gained a bit since the grammar. All the parameters of that mask are ids.
            References::of(encoded).with_trailing_ids()
        } else {
            References::of(encoded)
        };
        // A word that is not explained can be copied as it is, unless it may be an id that is about to change.
        let may_change = |word: Id| match index.definition(word) {
            Some(definition) => {
                let is_private = matches!(index.pointee(word), Some((StorageClass::Private, _)));
                is_private || function.contains(&definition.offset)
            }
            None => encoded.op().is_none() && (1..index.module.header().bound).contains(&word.0),
        };
        if references.unexplained(words).any(may_change) {
            return Err(Declined::Unknown(encoded.opcode()));
        }
        let has_result = encoded.result().is_some();
        if has_result && encoded.result_type().is_none() {
            return Err(Declined::Instruction(encoded.opcode()));
        }
        let decorations = match has_result {
            true => all_decorations.of_id(Id(words[RESULT_WORD])),
            false => DecorationSet::NONE,
        };
        let effect = match encoded.opcode().is_newer_and_pure() {
            true => Effect::Pure,
            false => effect_of(index, encoded.decode()),
        };
        let traits = Traits {
            references,
            has_result,
            effect,
            decorations,
            line,
        };
        Ok(Self { encoded, traits })
    }

    pub fn result(&self) -> Option<Id> {
        let words = self.encoded.words();
        self.traits.has_result.then(|| Id(words[RESULT_WORD]))
    }

    /// Gives the ids that it refers to, without the type of its result.
    pub fn operands(&self) -> impl Iterator<Item = Id> + use<'a> {
        let words = self.encoded.words();
        let places = self.traits.references.places(words.len());
        places.map(|place| Id(words[place]))
    }

    /// Gives the function that it calls.
    pub fn callee(&self) -> Option<Id> {
        let is_call = self.encoded.is(Op::FunctionCall);
        is_call.then(|| self.operands().next()).flatten()
    }
}

/// Whether a phi may have this type.
pub fn can_be_carried(index: &Index, ty: Id) -> bool {
    use Instruction::*;
    match index.get(index.without_arrays(ty)) {
        Some(TypePointer { storage_class, .. }) => {
            storage_class == StorageClass::PhysicalStorageBuffer
        }
        Some(
            TypeImage { .. }
            | TypeSampler { .. }
            | TypeSampledImage { .. }
            | TypeUntypedPointerKHR { .. }
            | TypeAccelerationStructureKHR { .. }
            | TypeRayQueryKHR { .. },
        )
        | None => false,
        Some(_) => true,
    }
}
