//! Why a compiler, an optimiser or a validator gave no module. Workers send these to their parent.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::kind::ExternalKind;
use crate::manifest::target::TargetEnv;

/// A tool's own words on why it will not take or make a module.
#[derive(Clone, Debug, Serialize, Deserialize, thiserror::Error)]
#[error("{0}")]
pub struct Objection(pub String);

impl Objection {
    pub fn of(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }

    pub fn first_line(&self) -> &str {
        self.0.lines().next().unwrap_or_default()
    }
}

/// What a tool that ran to its end says.
pub type Verdict<T> = Result<T, Objection>;

/// An external program gave no verdict.
#[derive(Clone, Debug, Serialize, Deserialize, thiserror::Error)]
pub enum BrokenTool {
    #[error("cannot run {0} ({path}): {2}", path = .1.display())]
    CannotRun(ExternalKind, PathBuf, String),
    #[error("{0} ran past the time limit of {1} s")]
    TimedOut(ExternalKind, u64),
    #[error("{0} crashed ({1})")]
    Crashed(ExternalKind, String),
    #[error("{0} reported success but wrote no module")]
    NoOutput(ExternalKind),
    #[error("{0} wrote {1}")]
    BadOutput(ExternalKind, Objection),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TranslateError {
    pub cause: TranslateFault,
    /// A file of the input, and a line of its text or 0.
    pub file: usize,
    pub line: u32,
    /// The token that the compiler quotes.
    pub token: String,
}

impl TranslateError {
    pub fn is_time_out(&self) -> bool {
        matches!(self.cause, TranslateFault::Broken(BrokenTool::TimedOut(..)))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, thiserror::Error)]
pub enum TranslateFault {
    #[error(transparent)]
    Refused(#[from] Objection),
    /// The token is a name that nothing declares.
    #[error(transparent)]
    UnknownName(Objection),
    #[error("{0} failed: {1}")]
    RefusedSomewhere(ExternalKind, String),
    #[error(transparent)]
    Broken(#[from] BrokenTool),
    #[error("the expanded text holds a NUL character")]
    Nul,
    #[error("the module has no entry point")]
    NoEntryPoint,
}

impl<Fault: Into<TranslateFault>> From<Fault> for TranslateError {
    fn from(fault: Fault) -> Self {
        Self {
            cause: fault.into(),
            file: 0,
            line: 0,
            token: String::new(),
        }
    }
}

#[derive(Debug, Serialize, Deserialize, thiserror::Error)]
pub enum FinishError {
    #[error(transparent)]
    Broken(#[from] BrokenTool),
    #[error("the module is not valid for {0}: {1}")]
    Invalid(TargetEnv, Objection),
}
