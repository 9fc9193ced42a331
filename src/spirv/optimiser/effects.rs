//! What may be done with an instruction. Whatever is not listed here may have any effect.

use rspirv::spirv::{GlslStd450Op, MemoryAccess, Op};

use crate::spirv::binary::Opcode;
use crate::spirv::ir::{Index, Instruction, UnaryOp};

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    /// Its result depends on its operands alone, so an earlier one can stand for it.
    Pure,
    /// It depends on memory or on other invocations. It stays where it is, unless nothing uses it.
    Reads,
    Any,
}

pub fn effect_of(index: &Index, instruction: Instruction) -> Effect {
    use Instruction::*;
    match instruction {
        Unary { op, .. } => match op {
            UnaryOp::DPdx
            | UnaryOp::DPdy
            | UnaryOp::Fwidth
            | UnaryOp::DPdxFine
            | UnaryOp::DPdyFine
            | UnaryOp::FwidthFine
            | UnaryOp::DPdxCoarse
            | UnaryOp::DPdyCoarse
            | UnaryOp::FwidthCoarse => Effect::Reads,
            _ => Effect::Pure,
        },
        Binary { .. }
        | Select { .. }
        | VectorShuffle { .. }
        | CompositeConstruct { .. }
        | CompositeConstructReplicateEXT { .. }
        | CompositeExtract { .. }
        | CompositeInsert { .. }
        | IntegerDot { .. }
        | IntegerDotAdd { .. }
        | VectorExtractDynamic { .. }
        | VectorInsertDynamic { .. }
        | CopyObject { .. }
        | CopyLogical { .. }
        | Transpose { .. }
        | BitFieldInsert { .. }
        | BitFieldSExtract { .. }
        | BitFieldUExtract { .. }
        | FmaKHR { .. }
        | AccessChain { .. }
        | InBoundsAccessChain { .. }
        | ArrayLength { .. }
        | CooperativeMatrixLengthKHR { .. }
        | Image { .. }
        | ImageQuerySize { .. }
        | ImageQuerySizeLod { .. }
        | ImageQueryLevels { .. }
        | ImageQuerySamples { .. } => Effect::Pure,
        Load { memory_access, .. } if is_plain(memory_access) => Effect::Reads,
        ImageRead {
            image_operands: None,
            ..
        }
        | ImageFetch { .. }
        | SampledImage { .. }
        | ImageSampleImplicitLod { .. }
        | ImageSampleExplicitLod { .. }
        | ImageSampleDrefImplicitLod { .. }
        | ImageSampleDrefExplicitLod { .. }
        | ImageSampleProjImplicitLod { .. }
        | ImageSampleProjExplicitLod { .. }
        | ImageGather { .. }
        | ImageDrefGather { .. }
        | ImageQueryLod { .. }
        | CooperativeMatrixMulAddKHR { .. } => Effect::Reads,
        Other { opcode, .. } if describes_tensor(Opcode(opcode)) => Effect::Reads,
        ExtInst { .. } => match index.glsl_call(instruction) {
            None | Some((GlslStd450Op::Modf | GlslStd450Op::Frexp, _)) => Effect::Any,
            Some((
                GlslStd450Op::InterpolateAtCentroid
                | GlslStd450Op::InterpolateAtSample
                | GlslStd450Op::InterpolateAtOffset,
                _,
            )) => Effect::Reads,
            Some(_) => Effect::Pure,
        },
        _ => Effect::Any,
    }
}

/// Whether the instruction only makes a layout or a view for the tensor loads of cooperative matrices.
fn describes_tensor(opcode: Opcode) -> bool {
    use Op::*;
    matches!(
        opcode.op(),
        Some(
            CreateTensorLayoutNV
                | TensorLayoutSetDimensionNV
                | TensorLayoutSetStrideNV
                | TensorLayoutSliceNV
                | TensorLayoutSetClampValueNV
                | TensorLayoutSetBlockSizeNV
                | CreateTensorViewNV
                | TensorViewSetDimensionNV
                | TensorViewSetStrideNV
                | TensorViewSetClipNV
        )
    )
}

/// Whether an access asks for nothing of the memory model.
pub fn is_plain(access: Option<MemoryAccess>) -> bool {
    access.is_none_or(|access| access.difference(MemoryAccess::ALIGNED).is_empty())
}
