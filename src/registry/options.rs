//! Which registries are asked for, and how.

use std::path::PathBuf;

use crate::target::spelt;

spelt! {
    /// A built-in registry format.
    Kind { C = "c", Cpp = "cpp", Rust = "rust", PyTorch = "pytorch", ExecuTorch = "executorch" }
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
}
