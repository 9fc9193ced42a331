//! Writes a device in the Vulkan Profiles format, with all that a build is held against.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::features;
use crate::dispatch::device::Device;
use crate::manifest::profile::stage_flag;
use crate::manifest::target::Stage;

const SUBGROUPS: &str = "VkPhysicalDeviceSubgroupProperties";
const SIZE_CONTROL: &str = "VkPhysicalDeviceSubgroupSizeControlProperties";
const FLOATS: &str = "VkPhysicalDeviceFloatControlsProperties";

pub fn profile_file(device: &Device) -> String {
    let profile = &device.profile;
    let words = profile.name.split(|c: char| !c.is_ascii_alphanumeric());
    let name = words
        .filter(|word| !word.is_empty())
        .fold("VP".to_owned(), |name, word| name + "_" + word);
    let file = json!({
        "capabilities": {"device": {
            "extensions": Map::from_iter(profile.extensions.iter().map(|name| (name.clone(), 1.into()))),
            "features": features::by_structure(profile),
            "properties": properties(device),
        }},
        "profiles": {name: {
            "version": 1,
            "api-version": format!("{}.0", profile.api_version),
            "label": profile.name,
            "description": format!("Saved by spvkiln from the driver {}", device.driver.trim()),
            "capabilities": ["device"],
        }},
    });
    format!("{file:#}\n")
}

fn stage_flags(stages: impl IntoIterator<Item = Stage>) -> Value {
    let flag = |stage| match stage {
        Stage::Task | Stage::Mesh => stage_flag(stage) + "_EXT",
        _ if stage.vulkan_bit() > Stage::Mesh.vulkan_bit() => stage_flag(stage) + "_KHR",
        _ => stage_flag(stage),
    };
    stages.into_iter().map(flag).collect()
}

fn properties(device: &Device) -> Value {
    let (profile, mut all) = (&device.profile, json!({}));
    for (name, values) in &profile.limits {
        let (name, value) = match (name.strip_prefix('-'), values.as_slice()) {
            (Some(name), &[value]) => (name, json!(-(value as i64))),
            (_, [value]) => (name.as_str(), json!(value)),
            _ => (name.as_str(), json!(values)),
        };
        let structure = if name.contains("Subgroup") {
            &mut all[SIZE_CONTROL]
        } else if name.starts_with("maxMesh") || name.starts_with("maxTask") {
            &mut all["VkPhysicalDeviceMeshShaderPropertiesEXT"]
        } else {
            &mut all["VkPhysicalDeviceProperties"]["limits"]
        };
        structure[name] = value;
    }
    let operation = |name: &String| {
        format!(
            "VK_SUBGROUP_FEATURE_{}_BIT{}",
            name.to_uppercase(),
            if name == "partitioned" { "_NV" } else { "" }
        )
    };
    all[SUBGROUPS] = json!({
        "subgroupSize": device.subgroup_size,
        "supportedOperations": Value::from_iter(profile.subgroup_operations.iter().map(operation)),
        "supportedStages": stage_flags(profile.subgroup_stages.iter().copied()),
    });
    if !profile.required_subgroup_size_stages.is_empty() {
        all[SIZE_CONTROL]["requiredSubgroupSizeStages"] =
            stage_flags(profile.required_subgroup_size_stages.iter().copied());
    }
    let mut cooperating = BTreeSet::from([Stage::Compute]);
    // `ALL` sorts after `32_BIT_ONLY`, and so replaces it.
    for property in &profile.properties {
        match property.split_once(':') {
            Some(("cooperativeMatrixSupportedStages", stage)) => {
                cooperating.extend(stage.parse::<Stage>())
            }
            Some((name, level)) => {
                all[FLOATS][name] = format!("VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_{level}").into()
            }
            None if property.starts_with("quad") => all[SUBGROUPS][property] = true.into(),
            None => all[FLOATS][property] = true.into(),
        }
    }
    if profile.has_extension("VK_KHR_cooperative_matrix") {
        all["VkPhysicalDeviceCooperativeMatrixPropertiesKHR"] =
            json!({"cooperativeMatrixSupportedStages": stage_flags(cooperating)});
    }
    all
}
