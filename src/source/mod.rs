//! Finds the declared files, and resolves includes among them.

mod discover;
mod include;
mod kind;
mod leftovers;
mod scan;
mod walk;

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::discover::{Declared, Shader, Tree, VariantFile, discover};
pub use self::include::{Includable, Includes};
pub use self::kind::{
    Language, file_name, is_case_file, is_header, is_source, meant_extension, stem, without_tera,
};
pub use self::leftovers::Leftover;
pub use self::scan::{Scan, directive, include_lines, lines_through_version, without_comments};
pub use self::walk::walk;
use crate::diagnostic::{Diagnostic, Location};

/// A decoded text file. Outputs know it by `name`; `path` is for messages.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceFile {
    pub path: String,
    pub name: String,
    pub text: String,
}

impl SourceFile {
    pub fn read(path: &Path) -> Result<Arc<Self>, Diagnostic> {
        Ok(Self::holding(path, crate::text::read(path)?))
    }

    pub fn holding(path: &Path, text: String) -> Arc<Self> {
        Arc::new(Self { path: path.display().to_string(), name: file_name(path), text })
    }

    /// Line `line`, or the whole file for 0.
    pub fn line(&self, line: u32) -> Location {
        match line {
            0 => Location::file(&self.path),
            _ => Location::line(&self.path, &self.text, line),
        }
    }
}

/// The words of `text` that could be names.
pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|word| word.starts_with(|c: char| !c.is_numeric()))
}
