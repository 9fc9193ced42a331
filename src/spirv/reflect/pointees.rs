//! Finds the type that a buffer address in a block points at.

use rspirv::spirv::{Decoration, Op, StorageClass};

use super::layouts::Layouts;
use crate::manifest::Layout;
use crate::spirv::ir::{Index, Instruction};

/// For the address at `offset` of the block at `slot`, or with no slot, of the push constants.
pub fn pointee_at(index: &Index, slot: Option<(u32, u32)>, mut offset: u32) -> Option<Layout> {
    let mut ty = index
        .module
        .every_global(Op::Variable)
        .find_map(|variable| {
            let Instruction::Variable {
                result,
                storage_class,
                ..
            } = variable
            else {
                return None;
            };
            let is_meant = match slot {
                Some(_) => index.slot(result) == slot,
                None => storage_class == StorageClass::PushConstant,
            };
            Some(index.without_arrays(index.pointee(result).filter(|_| is_meant)?.1))
        })?;
    loop {
        let inner = match index.get(ty)? {
            Instruction::TypePointer { pointee, .. } => {
                return Layouts::new(index).of(pointee).ok();
            }
            Instruction::TypeStruct { member_types, .. } => {
                let placed = |(number, &member)| {
                    Some((
                        index.decoration(ty, Some(number), Decoration::Offset)?,
                        member,
                    ))
                };
                let members = (0..).zip(member_types).filter_map(placed);
                let (start, member) = members
                    .filter(|(start, _)| *start <= offset)
                    .max_by_key(|(start, _)| *start)?;
                offset -= start;
                member
            }
            _ => {
                offset =
                    offset.checked_rem(index.decoration(ty, None, Decoration::ArrayStride)?)?;
                index.inner_type(ty)?
            }
        };
        // Otherwise a damaged module could lead round in a circle.
        if !index.is_defined_before(inner, ty) && !index.is(inner, Op::TypePointer) {
            return None;
        }
        ty = inner;
    }
}
