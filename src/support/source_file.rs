//! A text file that the user wrote.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::diagnostic::{Diagnostic, Location};

pub fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// A decoded text file. Outputs know it by `name`; `path` is for messages.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceFile {
    pub path: String,
    pub name: String,
    pub text: String,
}

impl SourceFile {
    pub fn read(path: &Path) -> Result<Arc<Self>, Diagnostic> {
        Ok(Self::holding(path, crate::support::text::read(path)?))
    }

    pub fn holding(path: &Path, text: String) -> Arc<Self> {
        Arc::new(Self {
            path: path.display().to_string(),
            name: file_name(path),
            text,
        })
    }

    /// Line `line`, or the whole file for 0.
    pub fn line(&self, line: u32) -> Location {
        match line {
            0 => Location::file(&self.path),
            _ => Location::line(&self.path, &self.text, line),
        }
    }
}
