//! What can be wrong with a case, once it meets a variant.

use serde::{Deserialize, Serialize};

use crate::dispatch::data::{Number, Scalar};
use crate::dispatch::limits::CASE_VALUES;
use crate::manifest::Dimension;
use crate::scenarios::plan::Obstacle;
use crate::support::diagnostic::{Diagnostic, Location};
use crate::support::python;

#[derive(Debug, thiserror::Error)]
#[error("`{name}` at {location}: {fault}")]
pub struct CaseError {
    pub name: String,
    pub location: Box<Location>,
    pub fault: Fault,
}

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("{}", .0.message)]
    Name(Box<Diagnostic>),
    #[error(transparent)]
    Expression(#[from] EvaluationError),
    #[error(transparent)]
    Obstacle(#[from] Obstacle),
    #[error("{0} does not fit the type {1}")]
    OutOfType(Number, Scalar),
    #[error("no {0} lies from {1} to {2}")]
    EmptyInterval(Scalar, Number, Number),
    #[error("expected one number, found {0}")]
    NotOneNumber(usize),
    #[error("expected at most 3 numbers, found {0}")]
    TooManyAxes(usize),
    #[error("{0} is not a count from 1 to the limit of {CASE_VALUES}")]
    NotACount(Number),
    #[error("the length of the range: {0}")]
    RangeLength(Box<Fault>),
    #[error("its length is not known; give it a `count`, or list it under `sizes`")]
    UnknownLength,
    #[error("it has {found} values, but a count of {count}")]
    OverCount { found: usize, count: usize },
    #[error("it has {found} values, but there is room for {room}")]
    NoRoom { found: usize, room: usize },
    #[error("a case can give from 1 to {CASE_VALUES} values to a resource")]
    ResourceLength,
    #[error("a file can give only push constants, inputs and expected values")]
    NoPlaceForFile,
    #[error("its file has {found} bytes, but there is room for {room}")]
    LongFile { found: usize, room: usize },
    #[error(
        "only a buffer has a size in bytes, which is from one element to the limit for a resource"
    )]
    ByteSize,
    #[error(
        "a buffer can overlap only buffers, and an image only images of its own format and extent, at offset 0"
    )]
    Overlap,
    #[error("it is listed twice")]
    Repeated,
    #[error("the shader declares it as {0}")]
    Format(crate::dispatch::data::Format),
    #[error("it is no image")]
    NoImage,
    #[error("its size is fixed by the shader")]
    FixedSize,
    #[error("a {0} image cannot be {1}x{2}x{3}; list its extent under `sizes`")]
    Extent(Dimension, u32, u32, u32),
    #[error("only a compute shader is dispatched")]
    NotCompute,
    #[error("{0} is not a tolerance")]
    BadTolerance(f64),
    #[error("a tolerance is one number or expression")]
    NestedTolerance,
}

impl From<Diagnostic> for Fault {
    fn from(error: Diagnostic) -> Self {
        Self::Name(error.into())
    }
}

/// Why an expression gave no numbers.
#[derive(Debug, Serialize, Deserialize, thiserror::Error)]
pub enum EvaluationError {
    #[error("{0}")]
    Python(python::Cause),
    /// How its worker ended.
    #[error("the expression {0}")]
    Died(String),
    #[error("an integer has over 127 bits")]
    HugeInteger,
    #[error("it gives {0:.40}, which is not a number")]
    NotANumber(String),
    #[error("it gives more than the limit of {CASE_VALUES} values")]
    TooManyValues,
    #[error("it gives no values")]
    NoValues,
}
