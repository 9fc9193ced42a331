//! Describes types as they lie in memory.

use std::cell::Cell;

use rspirv::spirv::{Decoration, Op};

use super::error::{ReflectError, Unreflectable};
use crate::manifest::{ElementType, Layout, Member};
use crate::spirv::binary::Id;
use crate::spirv::ir::{Index, Instruction};

/// Structures that hold each other twice over double at every level, so both are bounded.
const MOST_MEMBERS: usize = 100_000;
const DEEPEST_TYPE: usize = 32;

pub struct Layouts<'a> {
    pub index: &'a Index<'a>,
    members: Cell<usize>,
}

impl<'a> Layouts<'a> {
    pub fn new(index: &'a Index<'a>) -> Self {
        Self {
            index,
            members: Cell::new(0),
        }
    }

    pub fn of(&self, ty: Id) -> Result<Layout, ReflectError> {
        self.at_depth(ty, 0)
    }

    fn at_depth(&self, ty: Id, depth: usize) -> Result<Layout, ReflectError> {
        let index = self.index;
        let Some(encoded) = index.definition(ty) else {
            return Ok(Layout::scalar(ElementType::Opaque));
        };
        let opcode = encoded.opcode();
        self.members.set(self.members.get() + 1);
        if depth > DEEPEST_TYPE || self.members.get() > MOST_MEMBERS {
            return Err(encoded.damage(Unreflectable::TooComplex {
                opcode,
                levels: DEEPEST_TYPE,
                members: MOST_MEMBERS,
            }));
        }
        let inner = |inner: Id| {
            // A pointer may be declared after the structure that holds it.
            if !index.is_defined_before(inner, ty) && !index.is(inner, Op::TypePointer) {
                return Err(encoded.damage(Unreflectable::UndefinedType(opcode, inner)));
            }
            self.at_depth(inner, depth + 1)
        };
        let array = |mut layout: Layout, length: u64| {
            if !layout.lengths.is_empty() && layout.stride != 0 {
                layout.inner_strides.insert(0, layout.stride);
            }
            layout
                .lengths
                .insert(0, length.try_into().unwrap_or(u32::MAX));
            for level in &mut layout.specialised {
                *level += 1;
            }
            layout.stride = index
                .decoration(ty, None, Decoration::ArrayStride)
                .unwrap_or(0);
            layout
        };
        let member = |(number, &member_type): (u32, &Id)| {
            let member = Some(number);
            let layout = Layout {
                matrix_stride: index
                    .decoration(ty, member, Decoration::MatrixStride)
                    .unwrap_or(0),
                row_major: index.is_decorated(ty, member, Decoration::RowMajor),
                ..inner(member_type)?
            };
            let offset = index
                .decoration(ty, member, Decoration::Offset)
                .unwrap_or(0);
            Ok(Member {
                name: index.name(ty, member),
                offset,
                layout,
            })
        };
        Ok(match encoded.decode() {
            Instruction::TypeVector {
                component_type,
                component_count,
                ..
            } => Layout {
                components: component_count,
                ..inner(component_type)?
            },
            Instruction::TypeMatrix {
                column_type,
                column_count,
                ..
            } => Layout {
                columns: column_count,
                ..inner(column_type)?
            },
            Instruction::TypeArray {
                element_type,
                length,
                ..
            } => {
                let mut layout = array(inner(element_type)?, index.constant(length).unwrap_or(0));
                if index.fixed_constant(length).is_none() {
                    layout.specialised.insert(0, 0);
                }
                layout
            }
            Instruction::TypeRuntimeArray { element_type, .. } => array(inner(element_type)?, 0),
            Instruction::TypeStruct { member_types, .. } => {
                let members = (0..)
                    .zip(member_types)
                    .map(member)
                    .collect::<Result<_, _>>()?;
                Layout {
                    members,
                    ..Layout::scalar(ElementType::Struct)
                }
            }
            _ => Layout::scalar(index.element_type(ty)),
        })
    }
}

pub fn aligned(offset: u32, alignment: u32) -> u32 {
    offset
        .checked_next_multiple_of(alignment.max(1))
        .unwrap_or(u32::MAX)
}

/// The size of a value of type `ty`, by the rules of [`packed_size`].
pub fn packed_size_of(index: &Index, ty: Id) -> Option<u32> {
    Some(packed_size(&Layouts::new(index).of(ty).ok()?).0)
}

/// Size and alignment under the standard storage buffer layout, by which Vulkan counts work group memory.
pub fn packed_size(layout: &Layout) -> (u32, u32) {
    let (size, alignment) = match layout.element {
        ElementType::Struct => {
            let (end, alignment) = layout.members.iter().fold((0, 1), |(end, most), member| {
                let (size, alignment) = packed_size(&member.layout);
                (
                    aligned(end, alignment).saturating_add(size),
                    alignment.max(most),
                )
            });
            (aligned(end, alignment), alignment)
        }
        element => {
            let size = element.size().saturating_mul(layout.components);
            (size, size.checked_next_power_of_two().unwrap_or(1))
        }
    };
    match layout
        .lengths
        .iter()
        .fold(layout.columns, |count, &length| {
            count.saturating_mul(length)
        }) {
        1 => (size, alignment),
        count => (aligned(size, alignment).saturating_mul(count), alignment),
    }
}
