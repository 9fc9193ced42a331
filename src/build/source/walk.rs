//! Lists the files under a folder, without the hidden ones.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::kind::is_source;
use crate::support::diagnostic::Diagnostic;
use crate::support::source_file::file_name;

/// In an order that does not depend on the file system.
#[derive(Default)]
pub struct Listing {
    pub files: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
}

/// Follows links, since build systems hand over trees of them.
pub fn walk(root: &Path, left_out: &dyn Fn(&Path) -> bool) -> Result<Listing, Diagnostic> {
    // Hidden files, and the `#name#` and `~$name` files of editors.
    let wanted = |entry: &walkdir::DirEntry| {
        let hidden = entry
            .file_name()
            .to_string_lossy()
            .starts_with(['.', '#', '~']);
        entry.depth() == 0 || !(hidden || (entry.file_type().is_dir() && left_out(entry.path())))
    };
    let mut listing = Listing::default();
    for entry in WalkDir::new(root)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(wanted)
    {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => listing.folders.push(entry.into_path()),
            Ok(entry) if entry.file_type().is_file() => listing.files.push(entry.into_path()),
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
