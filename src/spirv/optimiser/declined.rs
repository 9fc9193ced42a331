//! Why the optimiser leaves a module to others.

use crate::spirv::binary::{Id, Opcode, ParseError};

#[derive(Clone, Debug, thiserror::Error)]
pub enum Declined {
    #[error("it cannot tell the operands of {0} from numbers")]
    Unknown(Opcode),
    #[error("it does not take {0}")]
    Instruction(Opcode),
    #[error("it does not take the control flow at {0}")]
    ControlFlow(Id),
    #[error("not every path through the continue construct of {0} would come to its end")]
    ContinueConstruct(Id),
    #[error("it cannot carry {0} out of its construct")]
    Escapes(Id),
    #[error("it cannot keep NonSemantic.Shader.DebugInfo")]
    FullDebugInformation,
    #[error("the module is too large, or too deeply nested")]
    TooLarge,
    #[error("it cannot make sense of {0}")]
    Malformed(Id),
    #[error(transparent)]
    Damaged(#[from] ParseError),
}

pub type Result<T = ()> = std::result::Result<T, Declined>;
