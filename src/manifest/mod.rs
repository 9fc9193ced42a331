//! `manifest.json`: all that registries, profiles and the runner know of a build.

mod defaults;
mod interface;
mod lanes;
mod opencl;
pub mod profile;
mod program;
mod read;
mod spec_set;
pub mod target;
mod variant;
pub mod vulkan_table;

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::defaults::is_default;
pub use self::interface::*;
pub use self::lanes::{LOCATIONS, Lane};
pub use self::opencl::*;
pub use self::program::{Program, joint_interface};
pub use self::read::check_variant_name;
pub use self::spec_set::SpecSet;
pub use self::variant::*;

/// The format that this release writes. Fields may be added without raising it.
pub const FORMAT: u32 = 1;
pub const FILE_NAME: &str = "manifest.json";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    /// The version of each built-in tool, and the digest of each declared external one that was used.
    pub toolchain: BTreeMap<String, String>,
    /// Sorted by name.
    #[serde(default)]
    pub templates: Vec<Template>,
    /// Sorted by name.
    pub variants: Vec<Variant>,
    /// Sorted by name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub programs: Vec<Program>,
    /// Variants that a device profile refused, when the user asked to go on without them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub left_out: Vec<LeftOut>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Template {
    pub name: String,
    /// The parameters that `generate_variant_forall` runs through, in the order written.
    pub axes: Vec<Axis>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    pub name: String,
    pub values: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeftOut {
    pub name: String,
    pub reasons: Vec<String>,
    /// What it would have been, so that registries have the same types for every device. Its module is not there.
    #[serde(default, skip_serializing_if = "is_default")]
    pub variant: Option<Box<Variant>>,
}

impl Manifest {
    pub fn find(&self, name: &str) -> Option<&Variant> {
        self.index_of(name).map(|index| &self.variants[index])
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.variants
            .binary_search_by(|variant| variant.name.as_str().cmp(name))
            .ok()
    }

    /// The variants that were built and those that a profile left out, by name.
    pub fn declared_variants(&self) -> Vec<&Variant> {
        let left_out = self
            .left_out
            .iter()
            .filter_map(|left_out| left_out.variant.as_deref());
        let mut all = Vec::from_iter(self.variants.iter().chain(left_out));
        all.sort_by_key(|variant| &variant.name);
        all.dedup_by_key(|variant| &variant.name);
        all
    }

    pub fn stages_of(&self, program: &Program) -> Vec<&Variant> {
        program
            .variants
            .iter()
            .filter_map(|name| self.find(name))
            .collect()
    }

    pub fn write_json(&self, sink: impl Write) -> io::Result<()> {
        // The writer makes very many small calls.
        let mut sink = io::BufWriter::with_capacity(1 << 16, sink);
        serde_json::to_writer_pretty(&mut sink, self)?;
        sink.write_all(b"\n")?;
        sink.flush()
    }
}
