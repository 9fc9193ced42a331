//! Why a module's interface cannot be read.

use rspirv::spirv::{NonsemanticClspvreflectionOp, Op};

use crate::spirv::binary::{self, Damage, Id, Opcode};

pub type ReflectError = Damage<Unreflectable>;

#[derive(Debug, thiserror::Error)]
pub enum Unreflectable {
    #[error(transparent)]
    Structure(#[from] binary::Malformation),
    #[error("OpDecorationGroup is not supported; decorate each id by itself")]
    DecorationGroup,
    #[error("OpEntryPoint has an execution model that Vulkan does not know")]
    UnknownStage,
    #[error("OpVariable is bound, but its type is not that of a known descriptor")]
    UnknownDescriptor,
    #[error("OpTypeImage is bound, but has a dimension that no descriptor has")]
    UnknownDimension,
    #[error(
        "{opcode} takes the interface past the limits of {levels} levels and {members} members"
    )]
    TooComplex {
        opcode: Opcode,
        levels: usize,
        members: usize,
    },
    #[error("{0} uses the type {1}, which is not defined before it")]
    UndefinedType(Opcode, Id),
    /// It may ask something of the host that would then go undone.
    #[error("clspv's reflection has the instruction {0}, which is newer than spvkiln")]
    NewerClspv(u32),
    #[error("clspv's {0:?} {1}")]
    Clspv(NonsemanticClspvreflectionOp, ClspvFault),
}

#[derive(Debug, thiserror::Error)]
pub enum ClspvFault {
    #[error("ends before its operands do")]
    MissingOperand,
    #[error("takes an Op{0:?}, which {1} is not")]
    WrongOperand(Op, Id),
    #[error("takes a Kernel, which {0} is not")]
    NoKernel(Id),
    #[error("takes an ArgumentInfo, which {0} is not")]
    NoArgumentInfo(Id),
    #[error("has a range that ends past 4 GiB")]
    RangeTooLong,
    #[error("has the mask {0:#x}, which is no sampler's")]
    SamplerMask(u32),
    #[error("names `{0}`, which is not an entry point")]
    NoEntryPoint(String),
    #[error("declares `{0}` twice")]
    RepeatedKernel(String),
    #[error("repeats the argument {ordinal}, `{name}`, of `{kernel}`")]
    RepeatedArgument {
        ordinal: u32,
        name: String,
        kernel: String,
    },
    #[error("has data that is not pairs of hexadecimal digits")]
    NotHexadecimal,
    #[error("repeats the id {0}")]
    RepeatedPrintfId(u32),
    #[error("has {0} bytes, too few for its counter")]
    PrintfBufferTooSmall(u32),
}
