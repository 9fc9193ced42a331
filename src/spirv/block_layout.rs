//! Vulkan's rules for offsets and strides in blocks, for a module that no validator can read.

use rspirv::spirv::{Decoration, Op, StorageClass};

use super::{Index, Instruction};
use crate::target::{TargetEnv, Version};

/// The rules for offsets and strides in blocks, from the strictest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BlockLayout {
    Core,
    StandardUniforms,
    Scalar,
}

impl BlockLayout {
    pub const ALL: [Self; 3] = [Self::Core, Self::StandardUniforms, Self::Scalar];

    /// The strictest rules that the module's blocks keep.
    pub fn of(index: &Index, target: TargetEnv) -> Self {
        let keeps = |layout: &Self| {
            let mut pointers = index.globals().filter(|at| at.is(Op::TypePointer));
            pointers.all(|pointer| {
                let Some(pointee) = index.definition(pointer.word(2)) else { return true };
                let block = index.without_arrays(pointee);
                let has = |decoration| index.decoration(block.word(0), None, decoration).is_some();
                let is_uniform = pointer.word(1) == StorageClass::Uniform as u32 && has(Decoration::Block);
                let least = if is_uniform && *layout == Self::Core { 16 } else { 1 };
                let rules = Rules { index, least, relaxed: target.vulkan() > Version(1, 0) };
                !(has(Decoration::Block) || has(Decoration::BufferBlock))
                    || rules.extent(block, None).is_some()
            })
        };
        [Self::Core, Self::StandardUniforms].into_iter().find(keeps).unwrap_or(Self::Scalar)
    }

    pub fn feature(self) -> Option<&'static str> {
        match self {
            Self::Core => None,
            Self::StandardUniforms => Some("uniformBufferStandardLayout"),
            Self::Scalar => Some("scalarBlockLayout"),
        }
    }
}

struct Rules<'a> {
    index: &'a Index<'a>,
    /// The least alignment of an array, a matrix or a structure.
    least: u64,
    /// Whether a vector needs only its component's alignment, as long as it does not straddle 16 bytes.
    relaxed: bool,
}

/// Of a structure's member: its matrices' stride, and whether they are row-major.
type Matrices = Option<(u64, bool)>;

impl Rules<'_> {
    /// The type's size and alignment, or `None` if it breaks the rules.
    fn extent(&self, ty: &Instruction, matrices: Matrices) -> Option<(u64, u64)> {
        let index = self.index;
        let vector = |component: u64, count: u32| {
            (component * u64::from(count), component * u64::from(count).next_power_of_two())
        };
        let strided = |stride: u64, count: u64, alignment: u64| {
            let alignment = alignment.max(self.least);
            stride.is_multiple_of(alignment).then(|| (stride.saturating_mul(count), alignment))
        };
        match ty.op() {
            Some(Op::TypeVector) => Some(vector(self.scalar_size(ty), ty.word(2))),
            Some(Op::TypeMatrix) => {
                let (column, (stride, row_major)) = (index.inner_type(ty, 1)?, matrices?);
                let (lanes, count) =
                    if row_major { (ty.word(2), column.word(2)) } else { (column.word(2), ty.word(2)) };
                strided(stride, count.into(), vector(self.scalar_size(column), lanes).1)
            }
            Some(Op::TypeArray | Op::TypeRuntimeArray) => {
                let stride = index.decoration(ty.word(0), None, Decoration::ArrayStride)?;
                let (_, alignment) = self.extent(index.inner_type(ty, 1)?, matrices)?;
                strided(stride.into(), index.constant(ty.word(2)).unwrap_or(0), alignment)
            }
            Some(Op::TypeStruct) => self.structure(ty),
            _ => Some(vector(self.scalar_size(ty), 1)),
        }
    }

    fn structure(&self, ty: &Instruction) -> Option<(u64, u64)> {
        let mut members = Vec::new();
        for (number, &id) in (0..).zip(ty.words_from(1)) {
            let decoration =
                |decoration| self.index.decoration(ty.word(0), Some(number), decoration).map(u64::from);
            let member = self
                .index
                .definition(id)
                .filter(|member| member.offset < ty.offset || member.is(Op::TypePointer))?;
            let matrices = decoration(Decoration::MatrixStride)
                .map(|stride| (stride, decoration(Decoration::RowMajor).is_some()));
            members.push((decoration(Decoration::Offset)?, self.extent(member, matrices)?, member));
        }
        members.sort_by_key(|(offset, ..)| *offset);
        let (mut end, mut largest) = (0, self.least);
        for (offset, (size, alignment), member) in members {
            let is_placed = if member.is(Op::TypeVector) && self.relaxed {
                if size <= 16 {
                    offset / 16 == (offset + size.max(1) - 1) / 16
                } else {
                    offset.is_multiple_of(16)
                }
            } else {
                offset.is_multiple_of(alignment)
            };
            if !is_placed || offset < end {
                return None;
            }
            (end, largest) = (offset.saturating_add(size), largest.max(alignment));
        }
        Some((end.checked_next_multiple_of(largest)?, largest))
    }

    /// Of a scalar, or of a vector's components.
    fn scalar_size(&self, ty: &Instruction) -> u64 {
        self.index.element_type(ty).size().max(1).into()
    }
}
