//! A declared program, and the digest that stands for it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::kind::ExternalKind;
use super::libraries::own_libraries;
use crate::support::diagnostic::Diagnostic;
use crate::support::digest::Digest;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct External {
    pub kind: ExternalKind,
    pub path: PathBuf,
    /// Of the program and its own shared libraries.
    pub digest: Digest,
}

impl External {
    pub fn declare(kind: ExternalKind, path: &Path) -> Result<Self, Diagnostic> {
        let digest = Digest::of_file(path).map_err(|error| {
            Diagnostic::io("read", path, &error).note(format!(
                "give the path of {kind}; it is never looked for on PATH"
            ))
        })?;
        let of_library = |path: PathBuf| {
            Digest::of_file(&path).map_err(|error| Diagnostic::io("read", &path, &error))
        };
        let libraries: BTreeSet<Digest> = own_libraries(kind, path)
            .into_iter()
            .map(of_library)
            .collect::<Result<_, _>>()?;
        let digest = if libraries.is_empty() {
            digest
        } else {
            Digest::of_value(&(digest, libraries))
        };
        Ok(Self {
            kind,
            path: path.to_owned(),
            digest,
        })
    }
}
