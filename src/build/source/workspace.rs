//! What Bazel knows of the declared files, and their paths do not say.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// Paths are relative to the workspace's root, which is the working folder.
#[derive(Clone, Debug, Default)]
pub struct Workspace {
    /// The label of the library.
    pub library: String,
    /// Where each generated file counts as lying: among the sources of its package.
    pub places: HashMap<PathBuf, PathBuf>,
    /// The label of the target that declares each header.
    pub owners: HashMap<PathBuf, String>,
}

impl Workspace {
    pub fn owner_of(&self, file: &Path) -> &str {
        self.owners.get(file).unwrap_or(&self.library)
    }
}
