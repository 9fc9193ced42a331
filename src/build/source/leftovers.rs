//! Knows, by their names, the files that editors, file managers and `git mergetool` leave beside sources.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::kind::is_source;
use crate::support::diagnostic::{Diagnostic, Location};
use crate::support::source_file::file_name;

/// A file that counts as no shader, variant file or case file. It can still be included.
pub struct Leftover {
    pub path: PathBuf,
    /// The name of the file that it is a copy of.
    original: Option<String>,
}

impl Leftover {
    /// A copy is a leftover only if its original is `declared` too. `path` must be spelt as those are.
    pub fn among(path: &Path, declared: &HashSet<PathBuf>) -> Option<Self> {
        let name = file_name(path);
        let original =
            original_of(&name).filter(|original| declared.contains(&path.with_file_name(original)));
        let is_leftover = original.is_some()
            || ["._", ".#", "#", "~"]
                .iter()
                .any(|start| name.starts_with(start));
        (is_leftover && is_source(&name)).then(|| Self {
            path: path.to_owned(),
            original,
        })
    }

    pub fn warning(&self) -> Diagnostic {
        let message = match &self.original {
            Some(original) => format!("passed over as a copy of {original}"),
            None => "passed over as a file that an editor or a file manager left".to_owned(),
        };
        Diagnostic::new(message)
            .at(Location::of(&self.path))
            .note("rename it if it is meant to count")
    }
}

/// The name that `name` is a copy of, by the customs of file managers and `git mergetool`.
fn original_of(name: &str) -> Option<String> {
    let (start, extension) = name.rsplit_once('.')?;
    let without_mark = |stem: &str| -> Option<usize> {
        let unnumbered = stem.trim_end_matches(|c: char| c.is_ascii_digit());
        let marks: &[&str] = if unnumbered.len() < stem.len() {
            &[" copy ", "_BACKUP_", "_BASE_", "_LOCAL_", "_REMOTE_"]
        } else {
            &[
                " (copy)", " (Copy)", " - Copy", " copy", ".orig", ".bak", ".old",
            ]
        };
        let counted = || {
            let (before, count) = stem.strip_suffix(')')?.rsplit_once(" (")?;
            count
                .trim_start_matches("copy ")
                .parse::<u32>()
                .ok()
                .map(|_| before.trim_end_matches(" - Copy"))
        };
        marks
            .iter()
            .find_map(|mark| unnumbered.strip_suffix(mark))
            .or_else(counted)
            .map(str::len)
    };
    Some(format!("{}.{extension}", &start[..without_mark(start)?]))
}

#[cfg(test)]
mod tests {
    use super::original_of;

    #[test]
    fn a_copy_is_known_by_its_name() {
        for copy in [
            "a (copy)",
            "a (copy 2)",
            "a - Copy",
            "a - Copy (3)",
            "a copy 2",
            "a (1)",
            "a_LOCAL_42",
            "a.orig",
        ] {
            assert_eq!(
                original_of(&format!("{copy}.glsl")).as_deref(),
                Some("a.glsl"),
                "{copy}"
            );
        }
        for own in [
            "a_copy.glsl",
            "a_2.glsl",
            "a_LOCAL_.glsl",
            "a (half).glsl",
            "copy.glsl",
            "a copy",
        ] {
            assert_eq!(original_of(own), None, "{own}");
        }
    }
}
