//! `manifest.json`: all that registries, profiles and the runner know of a build.

mod interface;
mod opencl;
mod read;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::interface::*;
pub use self::opencl::*;
pub use self::read::check_variant_name;
use crate::digest::Digest;
use crate::target::{Optimization, Stage, TargetEnv};

/// The format that this release writes. Fields may be added without raising it.
pub const FORMAT: u32 = 1;
pub const FILE_NAME: &str = "manifest.json";

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn yes() -> bool {
    true
}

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
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variant {
    pub name: String,
    pub template: String,
    /// The `NAME` of the entry under `shader_variants`, before any suffix.
    #[serde(default)]
    pub family: String,
    pub parameters: BTreeMap<String, Value>,
    pub stage: Stage,
    pub target_env: TargetEnv,
    /// The level that the module really has.
    pub optimization: Optimization,
    /// Why the module is unoptimised although optimisation was asked for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fallback: Option<Fallback>,
    /// False for a module that is newer than every validator that the build had.
    #[serde(default = "yes", skip_serializing_if = "bool::clone")]
    pub validated: bool,
    /// Relative to the manifest's folder.
    pub path: String,
    pub size: usize,
    pub sha256: Digest,
    #[serde(flatten)]
    pub interface: Interface,
    #[serde(flatten)]
    pub needs: Needs,
    /// The subgroup size that the pipeline must be created with.
    #[serde(default, skip_serializing_if = "is_default")]
    pub required_subgroup_size: Option<u32>,
    pub metadata: Metadata,
    #[serde(default, skip_serializing_if = "is_default")]
    pub options: Options,
    /// The template first, then headers and preludes.
    #[serde(default)]
    pub sources: Vec<SourceDigest>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fallback {
    pub requested: Optimization,
    pub reason: String,
}

/// What a module needs from a device, at its target environment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Needs {
    /// SPIR-V capabilities, as declared.
    pub capabilities: BTreeSet<String>,
    /// SPIR-V extensions, as declared.
    pub extensions: BTreeSet<String>,
    /// Members of Vulkan's feature structures that must be enabled.
    pub features: BTreeSet<String>,
    /// Vulkan extensions that must be enabled, unless the device's version has absorbed them.
    #[serde(default)]
    pub device_extensions: BTreeSet<String>,
    /// Members of Vulkan's property structures that must be true.
    #[serde(default, skip_serializing_if = "is_default")]
    pub properties: BTreeSet<String>,
    /// Names of `VkSubgroupFeatureFlagBits`, such as "basic" and "shuffle_relative".
    #[serde(default, skip_serializing_if = "is_default")]
    pub subgroup_operations: BTreeSet<String>,
}

/// What a shader says about itself in comments.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "SCREAMING_SNAKE_CASE")]
pub struct Metadata {
    #[serde(skip_serializing_if = "is_default")]
    pub tile_size: Option<[u32; 3]>,
    #[serde(skip_serializing_if = "is_default")]
    pub weight_storage: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub bias_storage: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub register_for: Vec<Registration>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Registration {
    pub operator: String,
    pub keys: Vec<String>,
}

/// The options that reached a variant, beside its target and level.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    #[serde(skip_serializing_if = "is_default")]
    pub env: BTreeMap<String, String>,
    /// From `-D`.
    #[serde(skip_serializing_if = "is_default")]
    pub defines: BTreeMap<String, String>,
    /// The names of the headers that `--force-include` named, in order.
    #[serde(skip_serializing_if = "is_default")]
    pub force_include: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub debug: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub auto_use_mediump: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub replace_u16vecn: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub define_parameters: bool,
    /// The external compiler, by its key in `toolchain`.
    #[serde(skip_serializing_if = "is_default")]
    pub compiler: Option<String>,
    /// The digest of what the device profile offers.
    #[serde(skip_serializing_if = "is_default")]
    pub profile: Option<Digest>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SourceDigest {
    pub name: String,
    pub sha256: Digest,
}

impl Manifest {
    pub fn find(&self, name: &str) -> Option<&Variant> {
        let index = self
            .variants
            .binary_search_by(|variant| variant.name.as_str().cmp(name));
        index.ok().map(|index| &self.variants[index])
    }

    pub fn write_json(&self, sink: impl Write) -> io::Result<()> {
        // The writer makes very many small calls.
        let mut sink = io::BufWriter::with_capacity(1 << 16, sink);
        serde_json::to_writer_pretty(&mut sink, self)?;
        sink.write_all(b"\n")?;
        sink.flush()
    }
}

impl Variant {
    /// Where the module of the variant called `name` is kept.
    pub fn path_of(name: &str) -> String {
        format!("spv/{name}.spv")
    }
}
