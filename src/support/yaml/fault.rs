//! What can be wrong with one node of well-formed YAML.

use crate::support::limits::{YAML_DEPTH, YAML_NODES};

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    #[error("an alias names the value that holds it")]
    AliasOfItself,
    #[error("the tag {0} is not supported")]
    UnknownTag(String),
    #[error("`{text}` does not fit its tag {tag}")]
    WrongTag { text: String, tag: String },
    #[error("`{0}` is not a float")]
    NotAFloat(String),
    #[error("{0} does not fit in 64 bits; quote it to make it text")]
    HugeInteger(String),
    #[error("the file is over the limit of {YAML_NODES} values, with its aliases written out")]
    TooManyNodes,
    #[error("the nesting is over the limit of {YAML_DEPTH} levels")]
    TooDeep,
}
