//! The report that `--html` writes: one file, whose script draws it from data.

mod entry;

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

pub use self::entry::{Entry, Measure};
use crate::support::diagnostic::Diagnostic;
use crate::support::files::write_whole;

/// Its name among the undeclared outputs of a Bazel test.
pub const FILE_NAME: &str = "report.html";

#[derive(Serialize)]
pub struct Page<'a> {
    pub command: &'static str,
    /// The device, or the build.
    pub subject: String,
    /// Why the run as a whole has failed.
    pub error: Option<String>,
    pub entries: Vec<Entry<'a>>,
    pub sources: Sources,
}

/// By the paths that findings have.
pub type Sources = BTreeMap<String, Source>;

#[derive(Serialize)]
pub struct Source {
    pub text: String,
    /// The lines with code that no variant reached.
    pub unreached: Vec<u32>,
}

impl Page<'_> {
    pub fn write(&self, path: &Path) -> Result<(), Diagnostic> {
        write_whole(path, self.html().as_bytes())
    }

    pub fn html(&self) -> String {
        // Without a `<`, no text can end the element that holds the data.
        let data = serde_json::json!(self).to_string().replace('<', "\\u003c");
        format!(
            include_str!("page.html"),
            command = self.command,
            style = include_str!("page.css"),
            data = data,
            script = include_str!("page.js"),
        )
    }
}
