//! Why a scenario could not be made, or did not come to its end.

use super::plan::Obstacle;
use super::subject::LoadError;
use crate::devices::simulator::Unsupported;
use crate::support::spelling::spelt;

spelt! {
    /// What kept spvkiln from checking a variant.
    Gap {
        Unsupported = "unsupported",
        NeedsInputs = "needs-inputs",
        WroteNothing = "wrote-nothing",
        Budget = "budget",
        NotCompared = "not-compared",
    }
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Stop {
    Failed(String),
    /// The case file, the built folder or the way to the device is at fault, so no expected failure covers it.
    BadInput(String),
    /// The driver lacks something that the variant needs.
    Skipped(String),
    Unchecked(Gap, String),
}

impl Stop {
    pub fn into_cause(self) -> String {
        let (Self::Failed(cause)
        | Self::BadInput(cause)
        | Self::Skipped(cause)
        | Self::Unchecked(_, cause)) = self;
        cause
    }
}

impl From<Obstacle> for Stop {
    fn from(cause: Obstacle) -> Self {
        Self::Unchecked(Gap::Unsupported, cause.to_string())
    }
}

impl From<Unsupported> for Stop {
    fn from(cause: Unsupported) -> Self {
        match cause {
            Unsupported::Runtime(cause) => Self::Failed(cause),
            Unsupported::EmptyArray => Self::Unchecked(Gap::NeedsInputs, cause.to_string()),
            _ => Self::Unchecked(Gap::Unsupported, cause.to_string()),
        }
    }
}

impl From<LoadError> for Stop {
    fn from(cause: LoadError) -> Self {
        Self::BadInput(cause.to_string())
    }
}
