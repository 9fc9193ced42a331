//! Why a template could not be expanded.

use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExpandError {
    pub report: Box<Diagnostic>,
    /// Whether it met a name with no value, which may be a parameter that nothing gives it.
    pub lacks_name: bool,
}

impl From<Diagnostic> for ExpandError {
    fn from(report: Diagnostic) -> Self {
        Self {
            report: report.into(),
            lacks_name: false,
        }
    }
}
