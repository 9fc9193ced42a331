//! Whether a built folder holds exactly the modules that its manifest describes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::manifest::Manifest;
use crate::support::diagnostic::{Diagnostic, Failure, Result};
use crate::support::source_file::file_name;

/// Fails on each module that is missing or altered, and on anything else that is not hidden under `spv/`.
pub fn check_folder(folder: &Path, manifest: &Manifest) -> Result<()> {
    let variants = manifest.variants.iter();
    let mut errors: Vec<Diagnostic> = variants
        .clone()
        .filter_map(|variant| variant.read_module(folder).err())
        .collect();

    // A program that loads every file in the folder would ship a stray one.
    let described: BTreeSet<PathBuf> = variants.map(|variant| folder.join(&variant.path)).collect();
    let modules = folder.join("spv");
    if modules.is_dir() {
        for entry in WalkDir::new(&modules)
            .min_depth(1)
            .max_depth(1)
            .sort_by_file_name()
        {
            let path = entry
                .map_err(|error| Diagnostic::io("list", &modules, &error.into()))?
                .into_path();
            if !described.contains(&path) && !file_name(&path).starts_with('.') {
                errors.push(Diagnostic::new(format!(
                    "{} is not in the manifest",
                    path.display()
                )));
            }
        }
    }
    Failure::check(errors)
}
