//! What the optimiser must know of one instruction of the source, even one that is newer than the grammar.

use rspirv::spirv::{Op as Code, StorageClass};

use super::declined::{Declined, Result};
use super::effects::effect_of;
use super::tree::Op;
use crate::spirv::binary::{Encoded, Id, References};
use crate::spirv::ir::{self, Index, Instruction};

/// Opcodes that are newer than the grammar, and have a type, a result and only ids: the extraction of a narrow
/// float, and the mixed dot products of `SPV_VALVE_mixed_float_dot_product`.
const NEWER_WITH_IDS: [u16; 4] = [4195, 6916, 6917, 6918];

pub fn read_op<'a>(
    index: &Index<'a>,
    line: u32,
    encoded: Encoded<'a>,
    function: &ir::Function,
) -> Result<Op<'a>> {
    let words = encoded.words();
    let is_newer = NEWER_WITH_IDS.contains(&encoded.opcode().0) && words.len() > 2;
    let references = match () {
        () if is_newer => References::AFTER_RESULT,
        // Its last mask has gained a bit since the grammar. All the parameters of that mask are ids.
        () if encoded.is(Code::CooperativeMatrixLoadTensorNV) => {
            References::of(encoded).with_trailing_ids()
        }
        () => References::of(encoded),
    };
    // A word that is not explained can be copied as it is, unless it may be an id that is about to change.
    let may_change = |&word: &u32| match index.definition(Id(word)) {
        Some(definition) => function.offsets.contains(&definition.offset),
        None => {
            encoded.op().is_none()
                && (1..index.module.header().bound as usize).contains(&(word as usize))
        }
    };
    if words
        .get(references.explained as usize..)
        .unwrap_or_default()
        .iter()
        .any(may_change)
    {
        return Err(Declined::Unknown(encoded.opcode()));
    }
    Ok(Op {
        encoded,
        result: if is_newer {
            Some(Id(words[2]))
        } else {
            encoded.result()
        },
        references,
        effect: effect_of(index, encoded.decode()),
        line,
    })
}

/// Whether a phi may have this type.
pub fn can_be_in_slot(index: &Index, ty: Id) -> bool {
    match index.get(index.without_arrays(ty)) {
        Some(Instruction::TypePointer { storage_class, .. }) => {
            storage_class == StorageClass::PhysicalStorageBuffer
        }
        Some(
            Instruction::TypeImage { .. }
            | Instruction::TypeSampler { .. }
            | Instruction::TypeSampledImage { .. },
        )
        | None => false,
        Some(other) => !matches!(
            other,
            Instruction::TypeUntypedPointerKHR { .. }
                | Instruction::TypeAccelerationStructureKHR { .. }
        ),
    }
}
