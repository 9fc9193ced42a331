//! What a command has read, so that it writes over none of it and knows when to run again.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::support::diagnostic::{Diagnostic, Location};

#[derive(Clone, Default)]
pub struct Inputs {
    pub files: BTreeSet<PathBuf>,
    /// A new file in one of these may change the result.
    pub folders: BTreeSet<PathBuf>,
    /// Where a file was looked for, and was not.
    pub missed: BTreeSet<PathBuf>,
}

impl Inputs {
    /// Starts with the files of arguments that this program was given.
    pub fn of_command_line() -> Self {
        Self {
            files: std::env::args_os()
                .take_while(|word| word != "--")
                .filter_map(|word| argument_file(&word))
                .collect(),
            ..Self::default()
        }
    }

    /// Adds files and folders.
    pub fn add(&mut self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) {
        for path in paths.into_iter().map(Into::into) {
            if path.is_dir() {
                &mut self.folders
            } else {
                &mut self.files
            }
            .insert(path);
        }
    }

    pub fn reserved(&self) -> Reserved {
        Reserved(
            self.files
                .iter()
                .filter_map(|path| path.canonicalize().ok())
                .collect(),
        )
    }
}

/// The file that the argument `@FILE` stands for. A folder whose name starts with `@` is still a folder.
pub fn argument_file(argument: &OsStr) -> Option<PathBuf> {
    argument
        .to_str()?
        .strip_prefix('@')
        .filter(|_| !Path::new(argument).exists())
        .map(PathBuf::from)
}

/// The files that may not be written, by their real paths.
#[derive(Clone, Default)]
pub struct Reserved(HashSet<PathBuf>);

impl Reserved {
    /// Fails if writing to `path` would change a reserved file.
    pub fn check(&self, path: &Path) -> Result<(), Diagnostic> {
        self.check_real(&real_path(path), path)
    }

    /// The same, for a caller that has worked out the real path.
    pub fn check_real(&self, real: &Path, path: &Path) -> Result<(), Diagnostic> {
        if !self.0.contains(real) {
            return Ok(());
        }
        let error = Diagnostic::new(
            "an output would replace this file, which is an input or another output",
        );
        Err(error
            .at(Location::of(path))
            .note("write the output somewhere else"))
    }

    /// Checks `path`, and then keeps every other output off it. A pipe or a device takes any number.
    pub fn claim(&mut self, path: &Path) -> Result<(), Diagnostic> {
        if path.exists() && !path.is_file() {
            return Ok(());
        }
        self.check(path)?;
        self.0.insert(real_path(path));
        Ok(())
    }
}

/// `path` with every link followed, whether or not it exists yet.
pub fn real_path(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real = absolute.ancestors().find_map(|start| {
        let mut real = start.canonicalize().ok()?;
        for part in absolute.strip_prefix(start).ok()? {
            if part == ".." {
                real.pop();
            } else {
                real.push(part);
            }
        }
        Some(real)
    });
    real.unwrap_or(absolute)
}
