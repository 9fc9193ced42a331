//! Notes when two invocations touch one element of a resource that the module writes.

use rspirv::spirv::StorageClass;

use super::hazard::Hazard;
use super::recorder::Recorder;
use crate::spirv::analysis::{ResourceUsage, origin};
use crate::spirv::binary::Id;
use crate::spirv::ir::{AtomicUpdateOp, BinaryOp, Instruction};

/// After the hazards, the buffer holds a count of invocations, and then who last touched each hashed address.
pub const FIRST_OWNER: u32 = 2;
pub const OWNERS: u32 = 16381;
/// An owner is the top of the address's hash, over this many bits of the invocation's number.
const INVOCATION_BITS: u32 = 12;

pub struct Races {
    usage: ResourceUsage,
    /// The variable that holds the invocation's number.
    invocation: Id,
}

impl Races {
    pub fn new(recorder: &mut Recorder) -> Self {
        Self {
            usage: ResourceUsage::of(recorder.index.module),
            invocation: recorder.private_word(),
        }
    }

    pub fn number_invocation(&self, recorder: &mut Recorder) {
        let [one, mask] = [1, (1 << INVOCATION_BITS) - 1].map(|n| recorder.editor.uint(n));
        let count =
            recorder
                .buffer
                .update(&mut recorder.editor, AtomicUpdateOp::AtomicIAdd, one, one);
        let number = recorder.compute(BinaryOp::BitwiseAnd, count, mask);
        recorder.editor.store(self.invocation, number);
    }

    /// Marks the element that `access` touches as this invocation's, and notes a race if it was another's.
    pub fn claim(&self, recorder: &mut Recorder, access: Instruction) -> Option<()> {
        use BinaryOp::*;
        let index = recorder.index;
        let (target, coordinate) = match access {
            Instruction::Load { pointer, .. } | Instruction::Store { pointer, .. }
                if index.pointee(pointer)?.0 != StorageClass::UniformConstant =>
            {
                (pointer, None)
            }
            Instruction::ImageRead {
                image, coordinate, ..
            }
            | Instruction::ImageWrite {
                image, coordinate, ..
            } => (image, Some(coordinate)),
            _ => return None,
        };
        let (variable, path) = origin(index, target)?;
        let (set, binding) = index
            .slot(variable)
            .filter(|&slot| self.usage.writes(slot))?;

        let mut hash = recorder
            .editor
            .uint((set << 16 ^ binding).wrapping_mul(0x85eb_ca6b) ^ 0x5bd1_e995);
        let factor = recorder.editor.uint(0x9e37_79b1);
        for step in path.into_iter().chain(coordinate) {
            for word in recorder.as_words(step) {
                let mixed = recorder.compute(BitwiseXor, hash, word);
                hash = recorder.compute(IMul, mixed, factor);
            }
        }
        let [owners, first, top, span] = [
            OWNERS,
            FIRST_OWNER,
            !0 << INVOCATION_BITS,
            1 << INVOCATION_BITS,
        ]
        .map(|n| recorder.editor.uint(n));
        let bucket = recorder.compute(UMod, hash, owners);
        let position = recorder.compute(IAdd, bucket, first);
        let tag = recorder.compute(BitwiseAnd, hash, top);
        let number = recorder.editor.load(recorder.uint, self.invocation);
        let mine = recorder.compute(BitwiseOr, tag, number);
        let theirs = recorder.buffer.update(
            &mut recorder.editor,
            AtomicUpdateOp::AtomicExchange,
            position,
            mine,
        );
        let difference = recorder.compute(BitwiseXor, mine, theirs);
        let same_address = recorder.test(ULessThan, difference, span);
        let other_invocation = recorder.test(INotEqual, mine, theirs);
        let race = recorder.test(LogicalAnd, same_address, other_invocation);
        recorder.note_if(Hazard::Race, race);
        Some(())
    }
}
