//! What the manifest says of one variant.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::defaults::is_default;
use super::interface::Interface;
use super::spec_set::SpecSet;
use super::target::{DebugInfo, Optimization, Stage, TargetEnv};
use crate::support::digest::Digest;

fn yes() -> bool {
    true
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
    /// Why that is not the level that was asked for.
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
    /// The sets of specialisation constants that ship. With none, the defaults do.
    #[serde(default, skip_serializing_if = "is_default")]
    pub spec_sets: Vec<SpecSet>,
    /// The subgroup size that the pipeline must be created with.
    #[serde(default, skip_serializing_if = "is_default")]
    pub required_subgroup_size: Option<u32>,
    pub metadata: Metadata,
    #[serde(default, skip_serializing_if = "is_default")]
    pub options: Options,
    /// The template first, then headers and preludes.
    #[serde(default)]
    pub sources: Vec<SourceDigest>,
    /// Only `check` has this, whose own module is unoptimised. No manifest that is written holds it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shipped: Option<Shipped>,
}

/// The optimised module that a build would write for a variant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shipped {
    pub level: Optimization,
    /// Whether a declared `spirv-opt` served its template.
    pub is_by_declared_tool: bool,
    pub bytes: std::sync::Arc<serde_bytes::ByteBuf>,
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
    /// Members of Vulkan's property structures that must be true, or `NAME:VALUE` for a flag or an enumerant.
    #[serde(default, skip_serializing_if = "is_default")]
    pub properties: BTreeSet<String>,
    /// Names of `VkSubgroupFeatureFlagBits`, such as "basic" and "shuffle_relative".
    #[serde(default, skip_serializing_if = "is_default")]
    pub subgroup_operations: BTreeSet<String>,
    /// The least values of the limits that do not follow from the interface. `-NAME` is a negative limit, negated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub limits: BTreeMap<String, u64>,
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
    /// From `-D`, and from the variant's `defines`.
    #[serde(skip_serializing_if = "is_default")]
    pub defines: BTreeMap<String, String>,
    /// The names of the headers that `--force-include` named, in order.
    #[serde(skip_serializing_if = "is_default")]
    pub force_include: Vec<String>,
    /// The `#version` that the shader was given, since it has none of its own.
    #[serde(skip_serializing_if = "is_default")]
    pub std: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub debug: bool,
    /// The level, where it is neither that of `debug` nor none.
    #[serde(skip_serializing_if = "is_default")]
    pub debug_info: Option<DebugInfo>,
    /// What the user gave the external compiler.
    #[serde(skip_serializing_if = "is_default")]
    pub compiler_args: Vec<String>,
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

impl Variant {
    /// The interface under each set of constants that ships.
    pub fn shipped_interfaces(&self) -> Vec<Cow<'_, Interface>> {
        match self.spec_sets.as_slice() {
            [] => vec![Cow::Borrowed(&self.interface)],
            sets => sets
                .iter()
                .map(|set| Cow::Owned(set.applied_to(&self.interface)))
                .collect(),
        }
    }

    /// What the stages of a program are sorted by.
    pub fn place_in_program(&self) -> (Option<usize>, Stage, &str) {
        let drawn = Stage::DRAWING.iter().position(|&stage| stage == self.stage);
        (drawn, self.stage, &self.name)
    }

    /// Clears what an edit to a comment changes, and no run reads.
    pub fn forget_comments(&mut self) {
        self.metadata = Metadata::default();
        for source in &mut self.sources {
            source.sha256 = Digest::default();
        }
    }

    /// Where the module of the variant called `name` is kept.
    pub fn path_of(name: &str) -> String {
        format!("spv/{name}.spv")
    }
}
