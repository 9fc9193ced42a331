//! Opens a built folder, trusting nothing in it.

use std::fs;
use std::path::{Path, PathBuf};

use super::{FILE_NAME, FORMAT, Manifest, Variant};
use crate::support::diagnostic::{Diagnostic, Location};
use crate::support::digest::Digest;
use crate::support::json;

const LONGEST_NAME: usize = 240;

#[derive(Debug, thiserror::Error)]
pub enum BadVariantName {
    #[error("the variant name `{0}` holds {1:?}, which a file name cannot")]
    Holds(String, char),
    #[error("a variant's name is empty")]
    Empty,
    #[error("the variant name `{0}` starts with a dot")]
    Hidden(String),
    #[error("a variant name is over the limit of {LONGEST_NAME} bytes")]
    TooLong,
}

/// A variant's name becomes a file name, so it must be one on its own.
pub fn check_variant_name(name: &str) -> Result<(), BadVariantName> {
    match name
        .chars()
        .find(|&c| c == '/' || c == '\\' || c.is_control() || (cfg!(windows) && c == ':'))
    {
        Some(c) => Err(BadVariantName::Holds(name.to_owned(), c)),
        None if name.is_empty() => Err(BadVariantName::Empty),
        None if name.starts_with('.') => Err(BadVariantName::Hidden(name.to_owned())),
        None if name.len() > LONGEST_NAME => Err(BadVariantName::TooLong),
        None => Ok(()),
    }
}

impl Manifest {
    /// The manifest's own file and every module, as they lie in the built folder `folder`.
    pub fn files_in<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = PathBuf> + 'a {
        let modules = self.variants.iter().map(|variant| variant.path.as_str());
        modules.chain([FILE_NAME]).map(|path| folder.join(path))
    }

    /// Reads the manifest of the built folder `folder`.
    pub fn read(folder: &Path) -> Result<Self, Diagnostic> {
        let path = folder.join(FILE_NAME);
        let text = fs::read_to_string(&path).map_err(|error| {
            Diagnostic::io("read", &path, &error)
                .note("name a folder that `spvkiln build -o` wrote")
        })?;
        let refuse = |message: String| Diagnostic::new(message).at(Location::of(&path));
        let mut manifest: Self = json::parse_format(
            &path,
            text.trim_start_matches('\u{feff}'),
            "manifest",
            FORMAT,
        )?;
        for variant in &manifest.variants {
            check_variant_name(&variant.name).map_err(|error| refuse(error.to_string()))?;
            if variant.path != Variant::path_of(&variant.name) {
                return Err(refuse(format!(
                    "`{}` is not the path of variant {}",
                    variant.path, variant.name
                )));
            }
        }
        manifest.variants.sort_by(|a, b| a.name.cmp(&b.name));
        for program in &manifest.programs {
            check_variant_name(&program.name).map_err(|error| refuse(error.to_string()))?;
            if manifest.stages_of(program).len() != program.variants.len().max(2) {
                return Err(refuse(format!(
                    "a stage of program {} is missing",
                    program.name
                )));
            }
        }
        match manifest
            .variants
            .windows(2)
            .find(|pair| pair[0].name == pair[1].name)
        {
            Some(pair) => Err(refuse(format!("variant {} is listed twice", pair[0].name))),
            None => Ok(manifest),
        }
    }
}

impl Variant {
    /// Reads this variant's module from the built folder `folder`, and checks it against its digest.
    pub fn read_module(&self, folder: &Path) -> Result<Vec<u8>, Diagnostic> {
        let path = folder.join(&self.path);
        let bytes = fs::read(&path).map_err(|error| Diagnostic::io("read", &path, &error))?;
        if bytes.len() != self.size || Digest::of(&bytes) != self.sha256 {
            let message = format!(
                "{} is not the module that the manifest describes",
                path.display()
            );
            return Err(Diagnostic::new(message).note("build again"));
        }
        Ok(bytes)
    }
}
