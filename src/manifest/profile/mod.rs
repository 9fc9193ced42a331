//! What a device offers, and whether a variant fits it.

mod block;
mod file;
mod fit;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use self::block::stage_flag;
pub use self::fit::Misfit;
use super::target::{Stage, TargetEnv, Version};
use super::vulkan_table::TABLE;

/// A device, or a class of devices. A profile file and a live device both come to this.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub name: String,
    pub api_version: Version,
    /// Vulkan device extensions.
    pub extensions: BTreeSet<String>,
    /// The members of feature structures that are true.
    pub features: BTreeSet<String>,
    /// The members of property structures that are true, and `NAME:VALUE` for flags and enumerants.
    pub properties: BTreeSet<String>,
    /// Numeric properties and limits by their Vulkan names; an array has one entry for each element.
    pub limits: BTreeMap<String, Vec<u64>>,
    /// As in the manifest: "basic", "shuffle_relative".
    pub subgroup_operations: BTreeSet<String>,
    pub subgroup_stages: BTreeSet<Stage>,
    /// The stages whose subgroup size can be pinned.
    pub required_subgroup_size_stages: BTreeSet<Stage>,
    /// Every name that the profile's file has, whether or not the device has the thing. It reaches no output.
    #[serde(skip)]
    pub mentioned: BTreeSet<String>,
    /// The files that it was read from.
    #[serde(skip)]
    pub files: Vec<PathBuf>,
}

/// The limits that variants and their test resources are checked against: what every device has up to Vulkan 1.3, and from 1.4.
/// From the specification's table "Required Limits".
const CORE_LIMITS: [(&str, &[u64], &[u64]); 18] = [
    ("maxBoundDescriptorSets", &[4], &[7]),
    ("maxComputeSharedMemorySize", &[16384], &[16384]),
    ("maxComputeWorkGroupInvocations", &[128], &[256]),
    ("maxComputeWorkGroupSize", &[128, 128, 64], &[256, 256, 64]),
    ("maxFragmentOutputAttachments", &[4], &[4]),
    ("maxImageDimension2D", &[4096], &[8192]),
    ("maxImageDimension3D", &[256], &[512]),
    ("maxPerStageDescriptorInputAttachments", &[4], &[4]),
    ("maxPerStageDescriptorSampledImages", &[16], &[16]),
    ("maxPerStageDescriptorSamplers", &[16], &[16]),
    ("maxPerStageDescriptorStorageBuffers", &[4], &[4]),
    ("maxPerStageDescriptorStorageImages", &[4], &[4]),
    ("maxPerStageDescriptorUniformBuffers", &[12], &[15]),
    ("maxPerStageResources", &[128], &[200]),
    ("maxPushConstantsSize", &[128], &[256]),
    ("maxStorageBufferRange", &[1 << 27], &[1 << 27]),
    ("maxUniformBufferRange", &[16384], &[65536]),
    ("maxVertexInputAttributes", &[16], &[16]),
];

/// More limits from that table. They are left out of a baseline, since its digest is in users' lock files.
/// Those of an optional feature hold wherever the feature does.
const FURTHER_LIMITS: [(&str, &[u64]); 19] = [
    ("-minTexelGatherOffset", &[8]),
    ("-minTexelOffset", &[8]),
    ("maxFragmentCombinedOutputResources", &[4]),
    ("maxFragmentInputComponents", &[64]),
    ("maxGeometryOutputVertices", &[256]),
    ("maxGeometryShaderInvocations", &[32]),
    ("maxMeshOutputPrimitives", &[256]),
    ("maxMeshOutputVertices", &[256]),
    ("maxMeshSharedMemorySize", &[28672]),
    ("maxMeshWorkGroupInvocations", &[128]),
    ("maxMeshWorkGroupSize", &[128; 3]),
    ("maxTaskPayloadSize", &[16384]),
    ("maxTaskSharedMemorySize", &[32768]),
    ("maxTaskWorkGroupInvocations", &[128]),
    ("maxTaskWorkGroupSize", &[128; 3]),
    ("maxTessellationPatchSize", &[32]),
    ("maxTexelGatherOffset", &[7]),
    ("maxTexelOffset", &[7]),
    ("maxVertexOutputComponents", &[64]),
];

/// What every device can do, but for one with `VK_KHR_portability_subset`, which has a feature for each.
pub const PORTABILITY_FEATURES: [&str; 3] = [
    "shaderSampleRateInterpolationFunctions",
    "tessellationIsolines",
    "tessellationPointMode",
];

impl Profile {
    /// The profile's own value, or else the least that Vulkan allows.
    pub fn limit(&self, name: &str) -> Option<&[u64]> {
        let least = || {
            if name == "maxFragmentCombinedOutputResources" && self.api_version >= Version(1, 4) {
                return Some(&[16][..]);
            }
            FURTHER_LIMITS
                .iter()
                .find(|(known, _)| *known == name)
                .map(|(_, values)| *values)
        };
        self.limits.get(name).map(Vec::as_slice).or_else(least)
    }

    /// What every device of a core Vulkan version offers.
    pub fn baseline(version: Version) -> Self {
        let since = |minor: u8| version >= Version(1, minor);
        let limits = CORE_LIMITS
            .map(|(name, old, new)| (name.to_owned(), if since(4) { new } else { old }.to_vec()));
        let operations = [("basic", 1), ("rotate", 4), ("rotate_clustered", 4)];
        let properties = [
            "shaderSignedZeroInfNanPreserveFloat16",
            "shaderSignedZeroInfNanPreserveFloat32",
        ];
        Self {
            name: format!("vulkan{version}"),
            api_version: version,
            extensions: BTreeSet::new(),
            features: TABLE
                .mandatory_features
                .range(..=version)
                .flat_map(|(_, names)| names.clone())
                .collect(),
            properties: properties
                .into_iter()
                .filter(|_| since(4))
                .map(str::to_owned)
                .collect(),
            limits: limits.into(),
            subgroup_operations: operations
                .iter()
                .filter(|(_, minor)| since(*minor))
                .map(|(name, _)| name.to_string())
                .collect(),
            subgroup_stages: since(1).then_some(Stage::Compute).into_iter().collect(),
            required_subgroup_size_stages: BTreeSet::new(),
            mentioned: BTreeSet::new(),
            files: Vec::new(),
        }
    }

    /// Whether the device has the extension, by name or as part of its core version.
    pub fn has_extension(&self, name: &str) -> bool {
        self.extensions.contains(name)
            || TABLE
                .promotions
                .get(name)
                .is_some_and(|&core| core <= self.api_version)
    }

    /// Every name for which [`Self::has_extension`] holds.
    pub fn all_extensions(&self) -> BTreeSet<String> {
        let absorbed = TABLE
            .promotions
            .keys()
            .filter(|name| self.has_extension(name));
        absorbed.chain(&self.extensions).cloned().collect()
    }

    /// The features, extensions, properties and subgroup operations that Vulkan or this profile has a name for.
    pub fn known_names(&self) -> impl Iterator<Item = &str> {
        include_str!("vulkan_names.txt")
            .split_whitespace()
            .chain(self.mentioned.iter().map(String::as_str))
    }

    /// The newest environment whose modules the device accepts.
    pub fn target_env(&self) -> TargetEnv {
        let accepted = |env: &TargetEnv| {
            env.vulkan() <= self.api_version
                && (*env != TargetEnv::Vulkan1_1Spirv1_4 || self.has_extension("VK_KHR_spirv_1_4"))
        };
        TargetEnv::ALL
            .iter()
            .copied()
            .rfind(accepted)
            .unwrap_or(TargetEnv::Vulkan1_0)
    }
}
