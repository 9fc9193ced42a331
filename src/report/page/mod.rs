//! The report that `--html` writes: one file, whose script draws it from data.

mod entry;

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

pub use self::entry::{Entry, Measure, Presence};
use crate::judge::coverage::Reach;
use crate::support::diagnostic::Diagnostic;
use crate::support::files::write_whole;
use crate::support::text::quoted;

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
    /// What the variants of each group have reached of it.
    pub coverage: Vec<(Reach, Vec<String>)>,
}

/// Each part may use those before it.
const SCRIPT: [&str; 8] = [
    include_str!("script/elements.js"),
    include_str!("script/results.js"),
    include_str!("script/address.js"),
    include_str!("script/filter.js"),
    include_str!("script/sources.js"),
    include_str!("script/charts.js"),
    include_str!("script/variants.js"),
    include_str!("script/main.js"),
];

impl Page<'_> {
    /// The command that is running, as a user would type it. `spvkiln test` hands over without its own name.
    fn command_line(&self) -> String {
        let given = std::env::args_os().skip(1);
        let mut words = Vec::from_iter(given.map(|word| word.to_string_lossy().into_owned()));
        if words.first().is_some_and(|first| first == self.command) {
            words.remove(0);
        }
        format!("spvkiln {} {}", self.command, quoted(&words))
    }

    pub fn write(&self, path: &Path) -> Result<(), Diagnostic> {
        write_whole(path, self.html().as_bytes())
    }

    pub fn html(&self) -> String {
        let mut data = serde_json::json!(self);
        data["command_line"] = self.command_line().into();
        // Without a `<`, no text can end the element that holds the data.
        let data = data.to_string().replace('<', "\\u003c");
        format!(
            include_str!("page.html"),
            command = self.command,
            style = include_str!("page.css"),
            data = data,
            script = SCRIPT.join("\n"),
        )
    }
}
