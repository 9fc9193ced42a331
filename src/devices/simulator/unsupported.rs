//! Why the simulator cannot run a module.

use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, StorageClass};

use crate::spirv::binary::{Opcode, ParseError};

#[derive(Clone, Debug, thiserror::Error)]
pub enum Unsupported {
    #[error("the simulator does not have {0}")]
    Instruction(Opcode),
    #[error("the simulator does not have the instruction set {0}")]
    InstructionSet(String),
    #[error("the simulator does not have the built-in variable {0:?}")]
    BuiltIn(BuiltIn),
    #[error("the simulator does not have the storage class {0:?}")]
    StorageClass(StorageClass),
    #[error("the simulator does not have the execution mode {0:?}")]
    Mode(ExecutionMode),
    #[error("the simulator does not have the decoration {0:?}")]
    Decoration(Decoration),
    #[error("{0}")]
    Runtime(String),
    #[error("the simulator does not have {0}")]
    Feature(&'static str),
    #[error("its specialisation constants leave an array with no elements")]
    EmptyArray,
    #[error("it is over the simulator's limit for {0}")]
    TooLarge(&'static str),
    #[error("the module has no entry point `{0}`")]
    NoEntryPoint(String),
    #[error("the simulator cannot make sense of the instruction at word {0}")]
    Malformed(u32),
    #[error(transparent)]
    Damaged(#[from] ParseError),
}
