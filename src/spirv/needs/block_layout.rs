//! Vulkan's rules for offsets and strides in blocks, for a module that no validator can read.

use rspirv::spirv::{Decoration, Op, StorageClass};

use crate::manifest::target::{TargetEnv, Version};
use crate::spirv::binary::Id;
use crate::spirv::ir::{Index, Instruction};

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
        use StorageClass::{
            PhysicalStorageBuffer, PushConstant, ShaderRecordBufferKHR, StorageBuffer, Uniform,
        };
        let classes = [
            Uniform,
            StorageBuffer,
            PushConstant,
            PhysicalStorageBuffer,
            ShaderRecordBufferKHR,
        ];
        let keeps =
            |layout: &Self| layout.holds_for(index, &classes, target.vulkan() > Version(1, 0));
        [Self::Core, Self::StandardUniforms]
            .into_iter()
            .find(keeps)
            .unwrap_or(Self::Scalar)
    }

    /// Whether a block of shared memory needs scalar rules, which have a feature of their own there.
    pub fn is_scalar_in_workgroup(index: &Index) -> bool {
        !Self::Core.holds_for(index, &[StorageClass::Workgroup], true)
    }

    fn holds_for(self, index: &Index, classes: &[StorageClass], relaxed: bool) -> bool {
        index.module.every_global(Op::TypePointer).all(|pointer| {
            let Instruction::TypePointer {
                storage_class,
                pointee,
                ..
            } = pointer
            else {
                return true;
            };
            let block = index.without_arrays(pointee);
            let has = |decoration| index.is_decorated(block, None, decoration);
            if !classes.contains(&storage_class)
                || !(has(Decoration::Block) || has(Decoration::BufferBlock))
            {
                return true;
            }
            let is_uniform = storage_class == StorageClass::Uniform && has(Decoration::Block);
            let least = if is_uniform && self == Self::Core {
                16
            } else {
                1
            };
            Rules {
                index,
                least,
                relaxed,
            }
            .extent(block, None)
            .is_some()
        })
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
    fn extent(&self, ty: Id, matrices: Matrices) -> Option<(u64, u64)> {
        let index = self.index;
        let vector = |component: u64, count: u32| {
            (
                component * u64::from(count),
                component * u64::from(count).next_power_of_two(),
            )
        };
        let strided = |stride: u64, count: u64, alignment: u64| {
            let alignment = alignment.max(self.least);
            stride
                .is_multiple_of(alignment)
                .then(|| (stride.saturating_mul(count), alignment))
        };
        match index.get(ty)? {
            Instruction::TypeVector {
                component_count, ..
            } => Some(vector(self.scalar_size(ty), component_count)),
            Instruction::TypeMatrix {
                column_type,
                column_count,
                ..
            } => {
                let (stride, row_major) = matrices?;
                let (_, rows) = index.components(column_type);
                let (lanes, count) = if row_major {
                    (column_count, rows)
                } else {
                    (rows, column_count)
                };
                strided(
                    stride,
                    count.into(),
                    vector(self.scalar_size(column_type), lanes).1,
                )
            }
            array @ (Instruction::TypeArray { .. } | Instruction::TypeRuntimeArray { .. }) => {
                let stride = index.decoration(ty, None, Decoration::ArrayStride)?;
                let (_, alignment) = self.extent(index.inner_type(ty)?, matrices)?;
                let length = match array {
                    Instruction::TypeArray { length, .. } => index.constant(length),
                    _ => None,
                };
                strided(stride.into(), length.unwrap_or(0), alignment)
            }
            Instruction::TypeStruct { member_types, .. } => self.structure(ty, member_types),
            _ => Some(vector(self.scalar_size(ty), 1)),
        }
    }

    fn structure(&self, ty: Id, member_types: &[Id]) -> Option<(u64, u64)> {
        let index = self.index;
        let mut members = Vec::new();
        for (number, &member) in (0..).zip(member_types) {
            if !index.is_defined_before(member, ty) && !index.is(member, Op::TypePointer) {
                return None;
            }
            let decoration = |decoration| {
                index
                    .decoration(ty, Some(number), decoration)
                    .map(u64::from)
            };
            let row_major = index.is_decorated(ty, Some(number), Decoration::RowMajor);
            let matrices = decoration(Decoration::MatrixStride).map(|stride| (stride, row_major));
            members.push((
                decoration(Decoration::Offset)?,
                self.extent(member, matrices)?,
                member,
            ));
        }
        members.sort_by_key(|(offset, ..)| *offset);
        let (mut end, mut largest) = (0, self.least);
        for (offset, (size, alignment), member) in members {
            let is_placed = if self.index.is(member, Op::TypeVector) && self.relaxed {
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
    fn scalar_size(&self, ty: Id) -> u64 {
        self.index.element_type(ty).size().max(1).into()
    }
}
