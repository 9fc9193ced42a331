//! Reads one capability block of a profile's file.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::{CORE_LIMITS, Profile};
use crate::manifest::target::Stage;
use crate::manifest::vulkan_table::TABLE;

/// A message, and the key in the file that it is about.
pub type Refusal = (String, String);

/// A named group of things that a device has.
#[derive(Deserialize)]
pub struct Block {
    #[serde(default)]
    extensions: BTreeMap<String, Value>,
    #[serde(default)]
    features: BTreeMap<String, BTreeMap<String, bool>>,
    #[serde(default)]
    properties: BTreeMap<String, BTreeMap<String, Value>>,
    /// Formats, queue families and the like.
    #[serde(flatten)]
    others: BTreeMap<String, IgnoredAny>,
}

impl Block {
    pub fn names(&self) -> impl Iterator<Item = &String> {
        let features = self.features.values().flat_map(BTreeMap::keys);
        let properties = self
            .properties
            .values()
            .flatten()
            .filter(|(_, value)| value.is_boolean());
        self.extensions
            .keys()
            .chain(features)
            .chain(properties.map(|(name, _)| name))
    }

    pub fn apply(&self, profile: &mut Profile) -> Result<(), Refusal> {
        self.others
            .keys()
            .try_for_each(|key| check_spelling(key, ["extensions", "features", "properties"]))?;
        profile.extensions.extend(self.extensions.keys().cloned());
        let implied = self
            .extensions
            .keys()
            .filter_map(|name| TABLE.extension_features.get(name));
        profile.features.extend(implied.flatten().cloned());
        // Two structures may share a member's name, and then it counts if either has it.
        let features = self.features.values().flatten();
        let known = || {
            TABLE
                .capabilities
                .values()
                .flatten()
                .filter_map(|way| way.feature.as_deref())
        };
        features
            .clone()
            .try_for_each(|(name, _)| check_spelling(name, known()))?;
        for (name, _) in features.clone().filter(|(_, on)| !**on) {
            profile.features.remove(name);
        }
        profile.features.extend(
            features
                .filter(|(_, on)| **on)
                .map(|(name, _)| name.clone()),
        );
        self.properties
            .values()
            .flatten()
            .try_for_each(|(name, value)| property(name, value, profile))
    }
}

/// An unknown name may be newer than spvkiln, unless only its case or a last `s` sets it apart from a known one.
fn check_spelling<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Result<(), Refusal> {
    let is_alike = |known: &&str| {
        known
            .trim_end_matches('s')
            .eq_ignore_ascii_case(name.trim_end_matches('s'))
    };
    match &Vec::from_iter(known.into_iter().filter(is_alike))[..] {
        alike @ [meant, ..] if !alike.contains(&name) => {
            Err((format!("`{name}` must be spelt `{meant}`"), name.into()))
        }
        _ => Ok(()),
    }
}

fn property(name: &str, value: &Value, profile: &mut Profile) -> Result<(), Refusal> {
    check_spelling(
        name,
        CORE_LIMITS
            .iter()
            .map(|(known, ..)| *known)
            .chain(["limits"]),
    )?;
    let flags = || {
        let names = value
            .as_array()
            .and_then(|items| items.iter().map(Value::as_str).collect::<Option<Vec<_>>>());
        names.ok_or_else(|| {
            (
                format!("`{name}` must be a list of flag names"),
                name.to_owned(),
            )
        })
    };
    match (name, value) {
        ("limits", Value::Object(limits)) => {
            return limits
                .iter()
                .try_for_each(|(name, value)| property(name, value, profile));
        }
        ("supportedOperations" | "subgroupSupportedOperations", _) => {
            let operations = flags()?.into_iter().filter_map(|flag| {
                flag.strip_prefix("VK_SUBGROUP_FEATURE_")?
                    .split("_BIT")
                    .next()
            });
            profile
                .subgroup_operations
                .extend(operations.map(str::to_lowercase));
        }
        ("supportedStages" | "subgroupSupportedStages", _) => {
            profile.subgroup_stages.extend(stages(&flags()?))
        }
        ("requiredSubgroupSizeStages", _) => profile
            .required_subgroup_size_stages
            .extend(stages(&flags()?)),
        ("subgroupQuadOperationsInAllStages", _) => {
            return property("quadOperationsInAllStages", value, profile);
        }
        ("cooperativeMatrixSupportedStages", _) => {
            let others = stages(&flags()?)
                .into_iter()
                .filter(|&stage| stage != Stage::Compute);
            profile
                .properties
                .extend(others.map(|stage| format!("{name}:{stage}")));
        }
        ("denormBehaviorIndependence" | "roundingModeIndependence", Value::String(level)) => {
            let levels: &[&str] = match level
                .trim_start_matches("VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_")
                .trim_end_matches("_KHR")
            {
                "ALL" => &["32_BIT_ONLY", "ALL"],
                "32_BIT_ONLY" => &["32_BIT_ONLY"],
                _ => &[],
            };
            profile
                .properties
                .extend(levels.iter().map(|level| format!("{name}:{level}")));
        }
        ("minTexelOffset" | "minTexelGatherOffset", _)
            if value.as_i64().is_some_and(i64::is_negative) =>
        {
            let known = profile.limits.entry(format!("-{name}")).or_insert(vec![0]);
            known[0] = known[0].max(value.as_i64().map_or(0, i64::unsigned_abs));
        }
        (_, Value::Bool(true)) => {
            profile.properties.insert(name.to_owned());
        }
        (_, Value::Bool(false)) => {
            profile.properties.remove(name);
        }
        _ => {
            let numbers: Option<Vec<u64>> = value
                .as_array()
                .map_or(std::slice::from_ref(value), Vec::as_slice)
                .iter()
                .map(Value::as_u64)
                .collect();
            let expected = CORE_LIMITS
                .iter()
                .find(|(known, ..)| *known == name)
                .map(|(_, values, _)| values.len());
            match numbers.filter(|numbers| {
                !numbers.is_empty() && expected.is_none_or(|count| count == numbers.len())
            }) {
                Some(numbers)
                    if ["max", "min", "subgroupSize"]
                        .iter()
                        .any(|start| name.starts_with(start)) =>
                {
                    // A profile requires all of its blocks, so the strongest value holds.
                    let stronger = if name.starts_with("min") {
                        u64::min
                    } else {
                        u64::max
                    };
                    let known = profile
                        .limits
                        .entry(name.to_owned())
                        .or_insert_with(|| numbers.clone());
                    known
                        .iter_mut()
                        .zip(numbers)
                        .for_each(|(value, other)| *value = stronger(*value, other));
                }
                None if expected.is_some() => {
                    let count =
                        crate::support::diagnostic::counted(expected.unwrap_or(1), "whole number");
                    return Err((format!("`{name}` must be {count}"), name.to_owned()));
                }
                _ => {}
            }
        }
    }
    Ok(())
}

/// The name of its `VkShaderStageFlagBits`, without any vendor's suffix.
pub fn stage_flag(stage: Stage) -> String {
    match stage {
        Stage::RayGeneration => "VK_SHADER_STAGE_RAYGEN_BIT".into(),
        _ => format!("VK_SHADER_STAGE_{}_BIT", stage.name().to_uppercase()),
    }
}

fn stages(flags: &[&str]) -> Vec<Stage> {
    // `VK_SHADER_STAGE_ALL` counts only by itself: `vulkaninfo` adds it to any list that is not empty.
    let named = |stage: &Stage| {
        flags
            .iter()
            .any(|flag| flag.starts_with(&stage_flag(*stage)))
    };
    let listed: Vec<Stage> = Stage::ALL.iter().copied().filter(named).collect();
    let graphics = [
        Stage::Vertex,
        Stage::TessellationControl,
        Stage::TessellationEvaluation,
        Stage::Geometry,
        Stage::Fragment,
    ];
    match (listed.is_empty(), flags.contains(&"VK_SHADER_STAGE_ALL")) {
        (true, true) => Stage::ALL.to_vec(),
        (_, false)
            if flags.contains(&"VK_SHADER_STAGE_ALL_GRAPHICS") && !graphics.iter().any(named) =>
        {
            [&listed[..], &graphics].concat()
        }
        _ => listed,
    }
}
