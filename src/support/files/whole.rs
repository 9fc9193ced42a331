//! Writes single files, whole or not at all, and never over an input.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use super::contents::Contents;
use crate::support::diagnostic::Diagnostic;

/// Leaves the file alone if it is right already.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    let write = || {
        if path.is_symlink() || fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            // A link, a pipe or a device is written to rather than replaced.
            return fs::write(path, bytes);
        } else if Contents::of(bytes).are_in(path) {
            return Ok(());
        }
        let folder = path
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        file.write_all(bytes)?;
        file.persist(path).map(drop).map_err(|error| error.error)
    };
    write().map_err(|error| Diagnostic::io("write", path, &error))
}
