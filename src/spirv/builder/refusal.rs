//! Every reason for which the builder refuses a call.

use std::borrow::Cow;

use rspirv::spirv::StorageClass;

use super::types::{MatrixRole, Type};
use crate::spirv::reflect::ReflectError;

/// The longest name, in bytes. SPIR-V allows more, but no registry has use for it.
pub const LONGEST_NAME: usize = 1024;
// These three are from SPIR-V's "Universal Limits". The ids leave room for those that `finish` adds.
pub const MOST_IDS: u32 = 4_194_303 - 8;
pub const MOST_MEMBERS: usize = 16_383;
pub const DEEPEST_NESTING: usize = 1023;
/// The entry point lists the variables, in one instruction of at most 65,535 words.
pub const MOST_VARIABLES: usize = 65_000;

/// A result whose error does not yet say which call it belongs to.
pub type Checked<T> = Result<T, Refusal>;

/// Fails unless `holds`; `wanted` names the types that would do.
pub fn expect(wanted: &'static str, found: Type, holds: bool) -> Checked<()> {
    if holds {
        Ok(())
    } else {
        Err(Refusal::Expected(wanted.into(), found))
    }
}

/// Something that a module has at most once.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Claim {
    #[error("the name `{0}` is already taken")]
    Name(String),
    #[error("set {0}, binding {1} is already taken")]
    Slot(u32, u32),
    #[error("the kernel already has its push constants")]
    PushConstants,
    #[error("the constant id {0} is already taken")]
    SpecId(u32),
    #[error("axis {0} already has its constant")]
    Axis(usize),
    #[error("location {1}, component {2} is already taken")]
    Location(StorageClass, u32, u32),
}

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("expected {0}, found {1}")]
    Expected(Cow<'static, str>, Type),
    #[error("expected the results {0:?}, found {1:?}")]
    WrongResults(Vec<Type>, Vec<Type>),
    #[error("expected the operands {0:?}, found {1}")]
    WrongOperandCount(Vec<Type>, usize),
    #[error("there are no operands")]
    NoOperands,
    #[error("{0}: {1}")]
    InFunction(&'static str, Box<Refusal>),
    #[error("is not defined on {0}")]
    NotDefinedOn(Type),
    #[error("expected a Rust number or bool, found a value")]
    NotALiteral,
    #[error("{0} is not a value of {1}")]
    LiteralOutOfType(String, Type),
    #[error("literals alone have no type; make one of them with `constant`")]
    OnlyLiterals,
    #[error("the divisor is 0")]
    DivisionByZero,
    #[error("{0} cannot be shifted by {1}")]
    ShiftOutOfRange(Type, i128),
    #[error("{0} and {1} differ in shape")]
    DifferentShapes(Type, Type),
    #[error("{0} and {1} are not numbers of the same total width")]
    DifferentWidths(Type, Type),
    #[error("a vector has 2 to 4 components, not {0}")]
    VectorLength(u32),
    #[error("{0} cannot be part of a vector")]
    NotAComponent(Type),
    #[error("{0} has no component {1}")]
    NoComponent(Type, u32),

    #[error("the {0} belongs to another builder")]
    OfAnotherBuilder(&'static str),
    #[error("the {0} was made inside a call that failed")]
    Undone(&'static str),
    #[error("the {0} was made in a branch or loop that has ended; return it from there")]
    OutOfBlock(&'static str),
    #[error("a step of {0} never reaches the end")]
    EndlessStep(i128),

    #[error(transparent)]
    Taken(Claim),
    #[error("{0:?} is not an identifier of at most {LONGEST_NAME} characters")]
    BadName(String),
    #[error("the work group size {0:?} has no invocations")]
    EmptyWorkGroup([u32; 3]),
    #[error("a work group has no axis {0}")]
    NoAxis(usize),
    #[error("{0} cannot pass between stages")]
    NotBetweenStages(Type),
    #[error("{0} does not fit from component {1}")]
    PastLocation(Type, u32),

    #[error("a buffer holds numbers and vectors of up to 4 of them, not {0}")]
    NotInBuffers(Type),
    #[error("the buffer is larger than 4 GiB")]
    BufferTooLarge,
    #[error("the buffer is read-only")]
    ReadOnly,
    #[error("the buffer is write-only")]
    WriteOnly,
    #[error("an array's length is at least 1")]
    EmptyArray,
    #[error("an array's length is a constant or a specialisation constant")]
    VariableLength,
    #[error("the index {0} is negative")]
    NegativeIndex(i128),
    #[error("the index {index} is outside an array of {length}")]
    IndexOutOfRange { index: i128, length: i128 },

    #[error("expected a matrix of the role {0:?}, found {1}")]
    WrongRole(MatrixRole, Type),
    #[error("{0} times {1} cannot be added to {2}")]
    MatricesDoNotFit(Type, Type, Type),
    #[error("a matrix lies in a storage buffer or a work group array")]
    MatrixPlace,
    #[error("a stride of 0 would store every row in one place")]
    ZeroStride,

    #[error("a block has 1 to {MOST_MEMBERS} members, not {0}")]
    MemberCount(usize),
    #[error("branches and loops nest deeper than the {DEEPEST_NESTING} that SPIR-V allows")]
    NestedTooDeep,
    #[error("the module has more than the {MOST_IDS} ids that SPIR-V allows")]
    TooManyIds,
    #[error("the module has more than {MOST_VARIABLES} variables")]
    TooManyVariables,
    #[error("{}", .0.fault)]
    Unreadable(#[from] ReflectError),
    #[error("{0} needs the target vulkan1.1 or later")]
    NeedsSubgroups(String),
    #[error("needs {}, which the profile {profile} lacks", .lacking.join(" and "))]
    NotInProfile {
        lacking: Vec<String>,
        profile: String,
    },
}

impl Refusal {
    pub fn expected(wanted: impl ToString, found: Type) -> Self {
        Self::Expected(wanted.to_string().into(), found)
    }
}
