//! Notes indexes that are out of range, and makes them harmless where the instrumented run needs that.

use super::hazard::Hazard;
use super::recorder::Recorder;
use crate::spirv::binary::Id;
use crate::spirv::ir::{BinaryOp, Instruction};

/// An index from which a byte offset can wrap round, even where access is robust.
const FAR_INDEX: u32 = 1 << 26;

#[derive(Clone, Copy)]
pub struct Bounds {
    /// Whether every device in play defines a read outside a buffer.
    pub robust: bool,
    /// How many descriptors are bound to an array of open length.
    pub open_descriptors: u32,
}

impl Bounds {
    /// Checks each index of an access chain. `None` from the first type that cannot be followed.
    pub fn check_chain(self, recorder: &mut Recorder, base: Id, indexes: &mut [Id]) -> Option<()> {
        let index = recorder.index;
        let (_, mut ty) = index.pointee(base)?;
        for step in 0..indexes.len() {
            let subscript = indexes[step];
            indexes[step] = match index.get(ty)? {
                Instruction::TypeStruct { member_types, .. } => {
                    ty = *member_types.get(index.fixed_constant(subscript)? as usize)?;
                    continue;
                }
                Instruction::TypeArray { length, .. } => match index.fixed_constant(length) {
                    Some(length) => below_number(recorder, subscript, length as u32)?,
                    None => {
                        let length = *recorder.as_words(length).first()?;
                        below(recorder, subscript, length, Hazard::IndexOutOfRange)?
                    }
                },
                Instruction::TypeVector {
                    component_count: count,
                    ..
                }
                | Instruction::TypeMatrix {
                    column_count: count,
                    ..
                } => below_number(recorder, subscript, count)?,
                Instruction::TypeRuntimeArray { .. } if step == 0 && index.slot(base).is_some() => {
                    below_number(recorder, subscript, self.open_descriptors)?
                }
                Instruction::TypeRuntimeArray { .. } => {
                    let length = self.buffer_length(recorder, base, &indexes[..step]);
                    below(recorder, subscript, length, Hazard::OutOfBounds)?;
                    // The index stays, so that this run reads what the module's own does.
                    subscript
                }
                _ => return None,
            };
            ty = index.inner_type(ty)?;
        }
        Some(())
    }

    /// The length to hold an index against, for the open array that `path` leads to.
    fn buffer_length(self, recorder: &mut Recorder, structure: Id, path: &[Id]) -> Id {
        match *path {
            [member]
                if !self.robust
                    && let Some(member) = recorder.index.constant(member) =>
            {
                let result_type = recorder.uint;
                let array_member = member as u32;
                recorder.editor.define(|result| Instruction::ArrayLength {
                    result_type,
                    result,
                    structure,
                    array_member,
                })
            }
            _ => recorder.editor.uint(FAR_INDEX),
        }
    }
}

/// Checks an index into a vector, and gives the one to use.
pub fn check_component(recorder: &mut Recorder, vector: Id, subscript: Id) -> Option<Id> {
    let (_, count) = recorder.index.components(recorder.index.type_of(vector)?);
    below_number(recorder, subscript, count)
}

fn below_number(recorder: &mut Recorder, subscript: Id, length: u32) -> Option<Id> {
    if recorder
        .index
        .fixed_constant(subscript)
        .is_some_and(|known| known < u64::from(length))
    {
        return Some(subscript);
    }
    let length = recorder.editor.uint(length);
    below(recorder, subscript, length, Hazard::IndexOutOfRange)
}

/// Notes an index that is not below `length`, and gives one that is 0 in that case.
fn below(recorder: &mut Recorder, subscript: Id, length: Id, hazard: Hazard) -> Option<Id> {
    let word = *recorder.as_words(subscript).first()?;
    let outside = recorder.test(BinaryOp::UGreaterThanEqual, word, length);
    recorder.note_if(hazard, outside);
    let zero = recorder.editor.uint(0);
    Some(recorder.editor.select(recorder.uint, outside, zero, word))
}
