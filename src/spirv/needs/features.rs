//! Turns what a module declares and does into the Vulkan features, extensions and properties that it needs.

use std::collections::BTreeSet;

use rspirv::spirv::Capability;

use super::capabilities::add_with_implied;
use super::need::Need;
use super::rules::needs_by_use;
use crate::manifest::Needs;
use crate::manifest::target::{TargetEnv, Version};
use crate::manifest::vulkan_table::{self, TABLE, Way};
use crate::spirv::ir::Index;

/// The extensions that bring the features which no capability stands for.
const SOURCES: [(&str, &str); 20] = [
    ("computeFullSubgroups", "VK_EXT_subgroup_size_control"),
    (
        "dynamicRenderingLocalRead",
        "VK_KHR_dynamic_rendering_local_read",
    ),
    (
        "cooperativeMatrixWorkgroupScope",
        "VK_NV_cooperative_matrix2",
    ),
    ("maintenance4", "VK_KHR_maintenance4"),
    ("maintenance8", "VK_KHR_maintenance8"),
    ("maintenance9", "VK_KHR_maintenance9"),
    ("scalarBlockLayout", "VK_EXT_scalar_block_layout"),
    ("shaderDeviceClock", "VK_KHR_shader_clock"),
    (
        "shaderEarlyAndLateFragmentTests",
        "VK_AMD_shader_early_and_late_fragment_tests",
    ),
    (
        "shaderImageInt64Atomics",
        "VK_EXT_shader_image_atomic_int64",
    ),
    (
        "shaderMaximalReconvergence",
        "VK_KHR_shader_maximal_reconvergence",
    ),
    (
        "shaderRelaxedExtendedInstruction",
        "VK_KHR_shader_relaxed_extended_instruction",
    ),
    ("shaderSubgroupClock", "VK_KHR_shader_clock"),
    (
        "shaderSubgroupExtendedTypes",
        "VK_KHR_shader_subgroup_extended_types",
    ),
    (
        "shaderSubgroupRotateClustered",
        "VK_KHR_shader_subgroup_rotate",
    ),
    (
        "shaderSubgroupUniformControlFlow",
        "VK_KHR_shader_subgroup_uniform_control_flow",
    ),
    (
        "shaderUniformBufferUnsizedArray",
        "VK_EXT_shader_uniform_buffer_unsized_array",
    ),
    (
        "shaderZeroInitializeWorkgroupMemory",
        "VK_KHR_zero_initialize_workgroup_memory",
    ),
    ("subgroupSizeControl", "VK_EXT_subgroup_size_control"),
    (
        "uniformBufferStandardLayout",
        "VK_KHR_uniform_buffer_standard_layout",
    ),
];

pub fn needs(index: &Index, target: TargetEnv) -> Needs {
    let mut needs = Needs::default();
    let (mut capabilities, mut newer) = (BTreeSet::new(), Vec::new());
    for declared in index.module.capabilities() {
        needs.capabilities.insert(match declared {
            Ok(known) => {
                add_with_implied(known, &mut capabilities);
                format!("{known:?}")
            }
            Err(number) => {
                let found = vulkan_table::newer_capability(number);
                newer.extend(found.map(|(_, ways)| Vec::from_iter(ways)));
                found.map_or_else(|| number.to_string(), |(name, _)| name.to_owned())
            }
        });
    }
    // The grammar makes viewports and layers depend on it, but a device needs no geometry stage for them.
    if !needs
        .capabilities
        .iter()
        .any(|name| name.starts_with("Geometry"))
    {
        capabilities.remove(&Capability::Geometry);
    }
    needs.extensions.extend(index.module.extensions());
    let mut used = BTreeSet::new();
    let mut features = Vec::new();
    for need in needs_by_use(index) {
        match need {
            Need::Feature(name) => {
                used.insert(name.clone());
                features.push(name);
            }
            Need::Property(name) => {
                used.insert(name.clone());
                needs.properties.insert(name);
            }
            Need::Limit(name, value) => {
                let most = needs.limits.entry(name.to_owned()).or_default();
                *most = value.max(*most);
            }
        }
    }
    let by_capability = capabilities
        .iter()
        .map(|&capability| vulkan_table::ways(capability).to_vec())
        .chain(newer);
    let by_extension = needs
        .extensions
        .iter()
        .filter_map(|name| TABLE.extensions.get(name));
    let lists: Vec<Vec<&Way>> = by_capability
        .chain(by_extension.map(|ways| ways.iter().collect()))
        .collect();
    for ways in lists {
        let chosen = choose(&ways, target.vulkan(), &used, &needs);
        for way in chosen {
            needs.features.extend(way.feature.clone());
            needs.properties.extend(way.property.clone());
            needs
                .subgroup_operations
                .extend(way.subgroup_operation.clone());
            if way.version.is_none_or(|version| version > target.vulkan()) {
                needs.device_extensions.extend(way.extension.clone());
            }
        }
    }
    for feature in &features {
        add_feature(&mut needs, feature, target);
    }
    if target == TargetEnv::Vulkan1_1Spirv1_4 {
        needs.device_extensions.insert("VK_KHR_spirv_1_4".into());
    }
    let absorbed = |name: &String| {
        TABLE
            .promotions
            .get(name)
            .is_some_and(|&version| version <= target.vulkan())
    };
    // This extension's capability has no feature to stand for it in core.
    needs
        .device_extensions
        .retain(|name| !absorbed(name) || name == "VK_EXT_shader_viewport_index_layer");
    needs
}

/// Adds a feature that no capability stands for, with the extension that brings it to an older target.
pub fn add_feature(needs: &mut Needs, feature: &str, target: TargetEnv) {
    let listed = SOURCES.iter().find(|(name, _)| *name == feature);
    let extension = match listed {
        Some((_, extension)) => Some(*extension),
        _ if feature.ends_with("Float16Atomics") => Some("VK_EXT_shader_atomic_float2"),
        _ if feature.contains("Float") && feature.ends_with("Atomics") => {
            Some("VK_EXT_shader_atomic_float")
        }
        _ => None,
    };
    needs.features.insert(feature.to_owned());
    let lacking = |name: &&str| {
        TABLE
            .promotions
            .get(*name)
            .is_none_or(|&version| version > target.vulkan())
    };
    needs
        .device_extensions
        .extend(extension.filter(lacking).map(str::to_owned));
}

/// The ways that the module's use points at; else the one that asks least of a device of `version`.
fn choose<'w>(
    ways: &[&'w Way],
    version: Version,
    used: &BTreeSet<String>,
    so_far: &Needs,
) -> Vec<&'w Way> {
    let name = |way: &Way| {
        way.feature
            .clone()
            .or(way.property.clone())
            .or(way.subgroup_operation.clone())
    };
    let by_use: Vec<&Way> = ways
        .iter()
        .copied()
        .filter(|way| name(way).is_some_and(|name| used.contains(&name)))
        .collect();
    if !by_use.is_empty() {
        return by_use;
    }
    let cost = |way: &&Way| {
        let in_core = way.version.is_some_and(|core| core <= version);
        let free = in_core && name(way).is_none();
        let out_of_reach = !in_core && way.extension.is_none();
        let already = way
            .feature
            .as_ref()
            .is_some_and(|feature| so_far.features.contains(feature));
        let vendor = way
            .extension
            .as_ref()
            .is_some_and(|name| !name.contains("_KHR_") && !name.contains("_EXT_"));
        (
            !free,
            out_of_reach,
            !already,
            vendor,
            name(way).is_none(),
            !in_core,
        )
    };
    ways.iter().copied().min_by_key(cost).into_iter().collect()
}
