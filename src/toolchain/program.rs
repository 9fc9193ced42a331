//! The external programs that a user can declare.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;
use crate::digest::Digest;
use crate::source::Language;
use crate::target::spelt;

spelt! {
    /// Whose command line a declared program has.
    ExternalKind { Glslc = "glslc", Dxc = "dxc", Slangc = "slangc", Clspv = "clspv", Validator = "spirv-val", Optimizer = "spirv-opt" }
}

impl ExternalKind {
    pub fn is_compiler(self) -> bool {
        !matches!(self, Self::Validator | Self::Optimizer)
    }

    /// The compilers that read `language`, the usual one first.
    pub fn reading(language: Language) -> &'static [Self] {
        match language {
            Language::Glsl => &[Self::Glslc],
            Language::Hlsl => &[Self::Dxc, Self::Glslc, Self::Slangc],
            Language::Slang => &[Self::Slangc],
            Language::OpenCl => &[Self::Clspv],
            Language::Assembly | Language::Binary => &[],
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct External {
    pub kind: ExternalKind,
    pub path: PathBuf,
    pub digest: Digest,
}

impl External {
    pub fn declare(kind: ExternalKind, path: &Path) -> Result<Self, Diagnostic> {
        let digest = Digest::of_file(path).map_err(|error| {
            Diagnostic::io("read", path, &error).note(format!(
                "give the path of {kind}; it is never looked for on PATH"
            ))
        })?;
        Ok(Self {
            kind,
            path: path.to_owned(),
            digest,
        })
    }
}
