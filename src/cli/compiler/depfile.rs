//! The file of dependencies that Make and Ninja read.

use std::path::Path;

use crate::support::diagnostic::Diagnostic;
use crate::support::files::Inputs;

/// Neither Make nor Ninja can be told of a path with one of these.
const UNWRITABLE: [char; 2] = [';', '|'];
/// Ninja ends a path at these, or some of its versions do. It then misses a file, and so always builds.
const SPLIT_BY_NINJA: [char; 9] = ['&', '"', '\'', '*', '?', '<', '>', '^', '`'];

/// Folders are listed too, so that a new file causes a build. Each input also gets an empty rule, so
/// that Make goes on when the input has been removed.
pub fn render(target: &Path, inputs: &Inputs) -> Result<String, Diagnostic> {
    let target = escape(target)?;
    let paths = inputs.files.union(&inputs.folders).map(|path| escape(path));
    let mut paths: Vec<String> = paths.collect::<Result<_, _>>()?;
    // Make takes a rule for an assignment if its first input has `=`.
    paths.sort_by_key(|path| path.contains('='));
    let is_misread = paths.iter().any(|path| path.contains(UNWRITABLE))
        || paths.iter().all(|path| path.contains('='));
    if is_misread {
        // A file that never exists has the command run at every build, so that no output is stale.
        paths.retain(|path| !path.contains(UNWRITABLE) && !path.contains('='));
        paths.push(".spvkiln-always".into());
    }
    let listed: String = paths.iter().map(|path| format!(" \\\n  {path}")).collect();
    let with_rules = paths.iter().filter(|path| !path.contains('='));
    let rules: String = with_rules.map(|path| format!("{path}:\n")).collect();
    Ok(format!("{target}:{listed}\n{rules}"))
}

pub fn warnings(inputs: &Inputs) -> Vec<Diagnostic> {
    let warning = |characters: &[char], tools: &str| {
        let mut paths = inputs.files.union(&inputs.folders);
        let path = paths.find(|path| path.to_string_lossy().contains(characters))?;
        let warning = Diagnostic::new(format!(
            "{tools} would misread the path {path:?} in a depfile"
        ));
        Some(warning.note("so the command runs at every build; rename the file or its folder"))
    };
    let found = [
        warning(&UNWRITABLE, "Make and Ninja"),
        warning(&SPLIT_BY_NINJA, "Ninja"),
    ];
    found.into_iter().flatten().collect()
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
