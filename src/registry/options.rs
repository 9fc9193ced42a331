//! Which registries are asked for, and how.

use std::path::PathBuf;

use crate::support::digest::Digest;
use crate::support::spelling::spelt;

spelt! {
    /// A built-in registry format.
    Kind { C = "c", Cpp = "cpp", Rust = "rust", Symbols = "symbols", PyTorch = "pytorch", ExecuTorch = "executorch" }
}

spelt! {
    /// How modules are kept in a C, C++ or Rust registry.
    Storage { Array = "array", Embed = "embed", Compressed = "compressed" }
}

pub struct RegistryOptions {
    pub kinds: Vec<Kind>,
    /// The user's own templates.
    pub templates: Vec<PathBuf>,
    pub name: String,
    pub storage: Storage,
    /// A fixed number of C data files, for build systems that must know their outputs beforehand.
    pub data_files: Option<usize>,
    /// Any text that tells this registry from others of its name, which one program may link too.
    pub scope: Option<String>,
}

impl RegistryOptions {
    /// What the C symbols start with. The header maps the plain names to them.
    pub(super) fn symbol_prefix(&self) -> String {
        match &self.scope {
            Some(scope) => format!("{}_{}", self.name, &Digest::of(scope).to_string()[..12]),
            None => self.name.clone(),
        }
    }
}
