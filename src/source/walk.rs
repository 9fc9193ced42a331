//! Lists the files under a folder, without what editors and file managers leave beside them.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::kind::{file_name, is_source};
use crate::diagnostic::{Diagnostic, Location};

/// In an order that does not depend on the file system.
#[derive(Default)]
pub struct Listing {
    pub files: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
}

/// Follows links, since build systems hand over trees of them.
pub fn walk(root: &Path, left_out: &dyn Fn(&Path) -> bool) -> Result<Listing, Diagnostic> {
    // Hidden files, and the `#name#` and `~$name` files of editors.
    let wanted = |entry: &walkdir::DirEntry| {
        let hidden = entry.file_name().to_string_lossy().starts_with(['.', '#', '~']);
        entry.depth() == 0 || !(hidden || (entry.file_type().is_dir() && left_out(entry.path())))
    };
    let mut listing = Listing::default();
    for entry in WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(wanted) {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => listing.folders.push(entry.into_path()),
            Ok(entry) if entry.file_type().is_file() => listing.add(entry.into_path()),
            Ok(_) => {}
            Err(error) => {
                let (path, Some(cause)) = (error.path().unwrap_or(root), error.io_error()) else {
                    // A link back to a folder above, whose files are listed already.
                    continue;
                };
                // A link to nothing matters only if it stands where a source would.
                let name = file_name(path);
                if !name.starts_with('.') && (path.exists() || is_source(&name)) {
                    return Err(Diagnostic::io("read", path, cause));
                }
            }
        }
    }
    Ok(listing)
}

impl Listing {
    fn add(&mut self, path: PathBuf) {
        let name = file_name(&path);
        match original_of(&name)
            .filter(|original| is_source(&name) && path.with_file_name(original).is_file())
        {
            Some(original) => {
                let warning = Diagnostic::new(format!("passed over as a copy of {original}"));
                self.warnings.push(warning.at(Location::of(&path)).note("rename it if it is meant to count"));
            }
            None => self.files.push(path),
        }
    }
}

/// The name that `name` is a copy of, by the customs of file managers and `git mergetool`.
fn original_of(name: &str) -> Option<String> {
    let (start, extension) = name.rsplit_once('.')?;
    let without_mark = |stem: &str| -> Option<usize> {
        let unnumbered = stem.trim_end_matches(|c: char| c.is_ascii_digit());
        let marks: &[&str] = match unnumbered.len() < stem.len() {
            true => &[" copy ", "_BACKUP_", "_BASE_", "_LOCAL_", "_REMOTE_"],
            false => &[" (copy)", " (Copy)", " - Copy", " copy", ".orig", ".bak", ".old"],
        };
        let counted = || {
            let (before, count) = stem.strip_suffix(')')?.rsplit_once(" (")?;
            count.trim_start_matches("copy ").parse::<u32>().ok().map(|_| before.trim_end_matches(" - Copy"))
        };
        marks.iter().find_map(|mark| unnumbered.strip_suffix(mark)).or_else(counted).map(str::len)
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
            assert_eq!(original_of(&format!("{copy}.glsl")).as_deref(), Some("a.glsl"), "{copy}");
        }
        for own in ["a_copy.glsl", "a_2.glsl", "a_LOCAL_.glsl", "a (half).glsl", "copy.glsl", "a copy"] {
            assert_eq!(original_of(own), None, "{own}");
        }
    }
}
