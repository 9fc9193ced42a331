//! Why a template could not be expanded.

use serde::{Deserialize, Serialize};

use crate::support::diagnostic::Diagnostic;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExpandError {
    pub report: Box<Diagnostic>,
    pub kind: ExpandFault,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ExpandFault {
    /// What follows a `$` is not Python.
    Syntax,
    /// It met a name with no value, which may be a parameter that nothing gives it.
    UnknownName,
    OutOfTime,
    Other,
}

impl From<Diagnostic> for ExpandError {
    fn from(report: Diagnostic) -> Self {
        Self {
            report: report.into(),
            kind: ExpandFault::Other,
        }
    }
}
