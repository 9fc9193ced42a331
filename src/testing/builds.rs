//! The builds of one run, as one list of variants.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_bytes::ByteBuf;

use crate::diagnostic::Diagnostic;
use crate::manifest::{Manifest, Variant};

pub struct Builds(Vec<(Modules, Manifest)>);

enum Modules {
    Folder(PathBuf),
    /// One for each variant.
    InMemory(Vec<Arc<ByteBuf>>),
}

/// Where one variant's module is.
#[derive(Clone, Copy)]
pub enum Stored<'a> {
    Folder(&'a Path),
    Bytes(&'a [u8]),
}

impl<'a> Stored<'a> {
    pub fn read(self, variant: &Variant) -> Result<Cow<'a, [u8]>, Diagnostic> {
        match self {
            Self::Folder(folder) => variant.read_module(folder).map(Cow::Owned),
            Self::Bytes(bytes) => Ok(bytes.into()),
        }
    }
}

impl Builds {
    pub fn read(folders: &[PathBuf]) -> Result<Self, Diagnostic> {
        folders
            .iter()
            .map(|folder| Ok((Modules::Folder(folder.clone()), Manifest::read(folder)?)))
            .collect::<Result<_, _>>()
            .map(Self)
    }

    pub fn in_memory(manifest: Manifest, modules: Vec<Arc<ByteBuf>>) -> Self {
        Self(vec![(Modules::InMemory(modules), manifest)])
    }

    pub fn variants(&self) -> impl Iterator<Item = (&Variant, Stored<'_>)> {
        self.0.iter().flat_map(|(modules, manifest)| {
            manifest
                .variants
                .iter()
                .enumerate()
                .map(move |(index, variant)| match modules {
                    Modules::Folder(folder) => (variant, Stored::Folder(folder)),
                    Modules::InMemory(all) => (variant, Stored::Bytes(&all[index])),
                })
        })
    }

    /// Every manifest and module that is a file.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let files = self
            .0
            .iter()
            .filter_map(|(modules, manifest)| match modules {
                Modules::Folder(folder) => Some(manifest.files_in(folder)),
                Modules::InMemory(_) => None,
            });
        files.flatten()
    }

    pub fn are_several(&self) -> bool {
        self.0.len() > 1
    }

    pub fn find(&self, name: &str) -> Option<(&Variant, Stored<'_>)> {
        self.variants().find(|(variant, _)| variant.name == name)
    }

    /// The variants that a device profile kept out of the builds.
    pub fn left_out(&self) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .flat_map(|(_, manifest)| &manifest.left_out)
            .map(|variant| variant.name.as_str())
    }
}
