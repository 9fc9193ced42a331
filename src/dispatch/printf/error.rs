//! Why a printf buffer cannot be turned into text.

pub const WIDEST_FIELD: usize = 4096;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum PrintfError {
    #[error("the printf buffer is damaged: it has no counter")]
    NoCounter,
    #[error("the printf buffer is damaged: byte {at} has the unknown format id {id}")]
    UnknownFormat { at: usize, id: u32 },
    #[error("the printf buffer is damaged: its counter ends inside the record at byte {at}")]
    CutRecord { at: usize },
    #[error(
        "the printf buffer is damaged: the record at byte {at} passes the unknown string id {id} to %s"
    )]
    UnknownString { at: usize, id: u32 },
    #[error("the printf format {0:?} {1}")]
    Format(String, FormatFault),
}

/// Each text is a conversion as it was written.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum FormatFault {
    #[error("has a width or precision over {WIDEST_FIELD}")]
    TooWide,
    #[error("ends inside `{0}`")]
    Unended(String),
    #[error("has the unknown conversion `{0}`")]
    UnknownConversion(String),
    #[error("has a vector of {0} in `{1}`")]
    VectorLength(usize, String),
    #[error("has no argument for `{0}`")]
    NoArgument(String),
    #[error("passes {0} bytes to `{1}`")]
    WrongSize(usize, String),
}
