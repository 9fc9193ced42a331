//! The file of dependencies that Make and Ninja read.

use std::path::Path;

use crate::diagnostic::Diagnostic;
use crate::output::Inputs;

/// Folders are listed too, so that a new file causes a build. Each input also gets an empty rule, so
/// that Make goes on when the input has been removed.
pub fn render(target: &Path, inputs: &Inputs) -> Result<String, Diagnostic> {
    let inputs: Vec<String> = inputs
        .files
        .union(&inputs.folders)
        .map(|path| escape(path))
        .collect::<Result<_, _>>()?;
    let listed: String = inputs
        .iter()
        .map(|input| format!(" \\\n  {input}"))
        .collect();
    let rules: String = inputs.iter().map(|input| format!("{input}:\n")).collect();
    Ok(format!("{}:{listed}\n{rules}", escape(target)?))
}

/// Make and Ninja share no way to write these characters, and only Ninja needs none.
pub fn warning(inputs: &Inputs) -> Option<Diagnostic> {
    let path = inputs
        .files
        .union(&inputs.folders)
        .find(|path| path.to_string_lossy().contains([';', '=', '|']))?;
    Some(
        Diagnostic::new(format!(
            "Make misreads a depfile that holds the path {path:?}"
        ))
        .note("Ninja reads it"),
    )
}

fn escape(path: &Path) -> Result<String, Diagnostic> {
    let text = path
        .to_str()
        .filter(|text| !text.contains(['\n', '\r', '\t']) && !text.ends_with('\\'));
    let text =
        text.ok_or_else(|| Diagnostic::new(format!("a depfile cannot hold the path {path:?}")))?;
    let mut out = String::new();
    for c in text.chars() {
        match c {
            '\\' if cfg!(windows) => out.push('/'),
            ':' if cfg!(windows) => out.push(c),
            ' ' | '#' | ':' => {
                // Backslashes stand for themselves, except before a character that is escaped.
                let backslashes = out.len() - out.trim_end_matches('\\').len();
                out += &"\\".repeat(backslashes + 1);
                out.push(c);
            }
            '$' => out += "$$",
            _ => out.push(c),
        }
    }
    Ok(out)
}
