//! The typed forms of those instructions of single vendors, or newer than the grammar, that the simulator runs.

use rspirv::spirv::{CooperativeMatrixReduce, MemoryAccess, Op};

use super::Instruction;
use crate::spirv::binary::{Id, Opcode};

#[derive(Clone, Copy, PartialEq)]
pub enum TensorOperation {
    SetBlockSize,
    SetDimension,
    SetStride,
    Slice,
    SetClampValue,
    SetViewDimension,
    SetViewStride,
    SetViewClip,
}

/// What a load and a store through a tensor layout have in common.
#[derive(Clone, Copy)]
pub struct Tensor<'a> {
    pub pointer: Id,
    pub object: Id,
    pub layout: Id,
    pub view: Option<Id>,
    pub decoder: Option<Id>,
    pub memory_access: MemoryAccess,
    pub parameters: &'a [u32],
}

/// The words in a list are ids.
#[derive(Clone, Copy)]
pub enum Vendor<'a> {
    /// A float of under 8 bits, by the widths of its fields.
    TypeSmallFloat {
        exponent: u32,
        fraction: u32,
    },
    TypeTensorLayout {
        dimensions: Id,
        clamp_mode: Id,
    },
    TypeTensorView {
        has_dimensions: Id,
        permutation: &'a [u32],
    },
    CreateTensor,
    ChangeTensor {
        operation: TensorOperation,
        tensor: Id,
        values: &'a [u32],
    },
    LoadTensor(Tensor<'a>),
    StoreTensor(Tensor<'a>),
    ConvertMatrix(Id),
    TransposeMatrix(Id),
    ReduceMatrix {
        matrix: Id,
        mode: CooperativeMatrixReduce,
        function: Id,
    },
    MapMatrix {
        matrix: Id,
        function: Id,
        arguments: &'a [u32],
    },
    BitcastExtract {
        base: Id,
        offset: Id,
    },
    MixedDot {
        left: Id,
        right: Id,
        accumulator: Id,
    },
}

fn tensor(operands: &[u32]) -> Option<Tensor<'_>> {
    let &[pointer, object, layout, mask, ref rest @ ..] = operands else {
        return None;
    };
    let memory_access = MemoryAccess::from_bits(mask)?;
    let with_parameter = MemoryAccess::ALIGNED
        | MemoryAccess::MAKE_POINTER_AVAILABLE
        | MemoryAccess::MAKE_POINTER_VISIBLE;
    let (parameters, rest) =
        rest.split_at_checked((memory_access & with_parameter).bits().count_ones() as usize)?;
    let (&addressing, ids) = rest.split_first()?;
    let mut ids = ids.iter().copied().map(Id);
    let mut take = |bit: u32| {
        if addressing & bit == 0 {
            None
        } else {
            ids.next()
        }
    };
    Some(Tensor {
        pointer: Id(pointer),
        object: Id(object),
        layout: Id(layout),
        view: take(1),
        // A decoder of vectors may follow. It must agree with this one, and a device need not call it.
        decoder: take(2),
        memory_access,
        parameters,
    })
}

impl<'a> Vendor<'a> {
    pub fn of(instruction: Instruction<'a>) -> Option<Self> {
        use TensorOperation::*;
        let Instruction::Other { opcode, operands } = instruction else {
            return None;
        };
        let change = |operation| match *operands {
            [_, _, tensor, ref values @ ..] => Some(Self::ChangeTensor {
                operation,
                tensor: Id(tensor),
                values,
            }),
            _ => None,
        };
        let opcode = Opcode(opcode);
        Some(match (opcode.op(), operands) {
            (Some(Op::TypeFloat), &[_, 6, 4223]) => Self::TypeSmallFloat {
                exponent: 2,
                fraction: 3,
            },
            (Some(Op::TypeFloat), &[_, 6, 4224]) => Self::TypeSmallFloat {
                exponent: 3,
                fraction: 2,
            },
            (Some(Op::TypeFloat), &[_, 4, 4225]) => Self::TypeSmallFloat {
                exponent: 2,
                fraction: 1,
            },
            (Some(Op::TypeTensorLayoutNV), &[_, dimensions, clamp_mode]) => {
                Self::TypeTensorLayout {
                    dimensions: Id(dimensions),
                    clamp_mode: Id(clamp_mode),
                }
            }
            (Some(Op::TypeTensorViewNV), &[_, _, has_dimensions, ref permutation @ ..]) => {
                Self::TypeTensorView {
                    has_dimensions: Id(has_dimensions),
                    permutation,
                }
            }
            (Some(Op::CreateTensorLayoutNV | Op::CreateTensorViewNV), _) => Self::CreateTensor,
            (Some(Op::TensorLayoutSetBlockSizeNV), _) => change(SetBlockSize)?,
            (Some(Op::TensorLayoutSetDimensionNV), _) => change(SetDimension)?,
            (Some(Op::TensorLayoutSetStrideNV), _) => change(SetStride)?,
            (Some(Op::TensorLayoutSliceNV), _) => change(Slice)?,
            (Some(Op::TensorLayoutSetClampValueNV), _) => change(SetClampValue)?,
            (Some(Op::TensorViewSetDimensionNV), _) => change(SetViewDimension)?,
            (Some(Op::TensorViewSetStrideNV), _) => change(SetViewStride)?,
            (Some(Op::TensorViewSetClipNV), _) => change(SetViewClip)?,
            (Some(Op::CooperativeMatrixLoadTensorNV), [_, _, rest @ ..]) => {
                Self::LoadTensor(tensor(rest)?)
            }
            (Some(Op::CooperativeMatrixStoreTensorNV), _) => Self::StoreTensor(tensor(operands)?),
            (Some(Op::CooperativeMatrixConvertNV), &[_, _, matrix]) => {
                Self::ConvertMatrix(Id(matrix))
            }
            (Some(Op::CooperativeMatrixTransposeNV), &[_, _, matrix]) => {
                Self::TransposeMatrix(Id(matrix))
            }
            (Some(Op::CooperativeMatrixReduceNV), &[_, _, matrix, mode, function]) => {
                Self::ReduceMatrix {
                    matrix: Id(matrix),
                    mode: CooperativeMatrixReduce::from_bits(mode)?,
                    function: Id(function),
                }
            }
            (
                Some(Op::CooperativeMatrixPerElementOpNV),
                &[_, _, matrix, function, ref arguments @ ..],
            ) => Self::MapMatrix {
                matrix: Id(matrix),
                function: Id(function),
                arguments,
            },
            (None, &[_, _, base, offset]) if opcode == Opcode::BITCAST_EXTRACT => {
                Self::BitcastExtract {
                    base: Id(base),
                    offset: Id(offset),
                }
            }
            (None, &[_, _, left, right, accumulator]) if opcode.is_newer_and_pure() => {
                Self::MixedDot {
                    left: Id(left),
                    right: Id(right),
                    accumulator: Id(accumulator),
                }
            }
            _ => return None,
        })
    }
}
