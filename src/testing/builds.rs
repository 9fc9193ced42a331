//! The built folders of one run, as one list of variants.

use std::path::{Path, PathBuf};

use crate::diagnostic::Diagnostic;
use crate::manifest::{Manifest, Variant};

pub struct Builds(Vec<(PathBuf, Manifest)>);

impl Builds {
    pub fn read(folders: &[PathBuf]) -> Result<Self, Diagnostic> {
        folders
            .iter()
            .map(|folder| Ok((folder.clone(), Manifest::read(folder)?)))
            .collect::<Result<_, _>>()
            .map(Self)
    }

    pub fn variants(&self) -> impl Iterator<Item = (&Variant, &Path)> {
        self.0.iter().flat_map(|(folder, manifest)| {
            manifest
                .variants
                .iter()
                .map(move |variant| (variant, folder.as_path()))
        })
    }

    /// Every manifest and module.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.0
            .iter()
            .flat_map(|(folder, manifest)| manifest.files_in(folder))
    }

    pub fn find(&self, name: &str) -> Option<(&Variant, &Path)> {
        self.0
            .iter()
            .find_map(|(folder, manifest)| Some((manifest.find(name)?, folder.as_path())))
    }

    /// The variants that a device profile kept out of the builds.
    pub fn left_out(&self) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .flat_map(|(_, manifest)| &manifest.left_out)
            .map(|variant| variant.name.as_str())
    }
}
