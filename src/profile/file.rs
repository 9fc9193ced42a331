//! Reads the Khronos Vulkan Profiles JSON format, which `vulkaninfo --json` writes too.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::{CORE_LIMITS, Profile};
use crate::diagnostic::{Diagnostic, Location};
use crate::json;
use crate::spirv::needs::vulkan_table::TABLE;
use crate::target::{Stage, TargetEnv, Version};

#[derive(Deserialize)]
struct Document {
    capabilities: BTreeMap<String, Block>,
    profiles: BTreeMap<String, Listed>,
}

/// A named group of things that a device has.
#[derive(Deserialize)]
struct Block {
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

#[derive(Deserialize)]
struct Listed {
    #[serde(rename = "api-version")]
    api_version: Version,
    capabilities: Vec<Choice>,
    /// Profiles that this one builds on.
    #[serde(default)]
    profiles: Vec<String>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected the name of a capability block, or a list of such names"
)]
enum Choice {
    One(String),
    AnyOf(Vec<String>),
}

impl Profile {
    /// The file that `argument` names, unless it names a built-in baseline.
    pub fn file_of(argument: &str) -> Option<PathBuf> {
        argument
            .parse::<TargetEnv>()
            .is_err()
            .then(|| split(argument).0.to_owned())
    }

    /// `argument` is a baseline such as `vulkan1.2`, a file, or `FILE#NAME` for one of a file's profiles.
    pub fn load(argument: &str) -> Result<Self, Diagnostic> {
        if let Ok(target) = argument.parse::<TargetEnv>() {
            let mut baseline = Self {
                name: target.to_string(),
                ..Self::baseline(target.vulkan())
            };
            baseline.extensions.extend(
                (target == TargetEnv::Vulkan1_1Spirv1_4).then(|| "VK_KHR_spirv_1_4".to_owned()),
            );
            return Ok(baseline);
        }
        let (path, wanted) = split(argument);
        let text = crate::text::read(path).map_err(|error| {
            if path.exists() {
                error
            } else {
                error.note(
                    "a profile is a Vulkan Profiles JSON file, or one of vulkan1.0 to vulkan1.4",
                )
            }
        })?;
        let document: Document = json::parse(path, &text, "profile").map_err(|error| {
            error.note("`vulkaninfo --json` writes a device's profile to a file")
        })?;
        let refuse = |(message, word): Refusal| {
            let file = path.display().to_string();
            let line = text
                .rfind(&format!("\"{word}\""))
                .map(|at| crate::text::line_at(&text, at));
            Diagnostic::new(message).at(line.map_or(Location::file(&file), |line| {
                Location::line(&file, &text, line).at_word(&word)
            }))
        };
        let names: Vec<&str> = document.profiles.keys().map(String::as_str).collect();
        let name = match (wanted, names.as_slice()) {
            (Some(name), _) if names.contains(&name) => name,
            (None, &[only]) => only,
            (_, []) => {
                return Err(refuse((
                    "the file lists no profile".into(),
                    "profiles".into(),
                )));
            }
            _ => {
                let message = format!(
                    "choose one of the file's profiles with FILE#NAME: {}",
                    names.join(", ")
                );
                return Err(refuse((message, "profiles".into())));
            }
        };
        let mut profile = Self::baseline(document.profiles[name].api_version);
        profile.name = name.to_owned();
        // What the file says replaces the baseline, even where a device falls short of it.
        let core_limits = std::mem::take(&mut profile.limits);
        document
            .apply(name, &mut profile, &mut BTreeSet::new())
            .map_err(refuse)?;
        profile.limits = core_limits.into_iter().chain(profile.limits).collect();
        profile.mentioned = document
            .capabilities
            .values()
            .flat_map(Block::names)
            .cloned()
            .collect();
        Ok(profile)
    }

    /// What both have.
    fn meet(mut self, other: Self) -> Self {
        self.extensions = &self.extensions & &other.extensions;
        self.features = &self.features & &other.features;
        self.properties = &self.properties & &other.properties;
        self.subgroup_operations = &self.subgroup_operations & &other.subgroup_operations;
        self.subgroup_stages = &self.subgroup_stages & &other.subgroup_stages;
        self.required_subgroup_size_stages =
            &self.required_subgroup_size_stages & &other.required_subgroup_size_stages;
        self.limits.retain(|name, values| {
            let Some(others) = other.limits.get(name) else {
                return false;
            };
            let weaker = if name.starts_with("min") {
                u64::max
            } else {
                u64::min
            };
            values
                .iter_mut()
                .zip(others)
                .for_each(|(value, &other)| *value = weaker(*value, other));
            true
        });
        self
    }
}

fn split(argument: &str) -> (&Path, Option<&str>) {
    match argument
        .rsplit_once('#')
        .filter(|_| !Path::new(argument).exists())
    {
        Some((path, name)) => (Path::new(path), Some(name)),
        None => (Path::new(argument), None),
    }
}

/// A message, and the key in the file that it is about.
type Refusal = (String, String);

impl Document {
    fn apply<'a>(
        &'a self,
        name: &'a str,
        profile: &mut Profile,
        applied: &mut BTreeSet<&'a str>,
    ) -> Result<(), Refusal> {
        let listed = self.profiles.get(name).ok_or_else(|| {
            (
                format!("the profile `{name}` is required, but is not in this file"),
                name.into(),
            )
        })?;
        if !applied.insert(name) {
            return Ok(());
        }
        listed
            .profiles
            .iter()
            .try_for_each(|base| self.apply(base, profile, applied))?;
        for choice in &listed.capabilities {
            let names = match choice {
                Choice::One(name) => std::slice::from_ref(name),
                Choice::AnyOf(names) => names,
            };
            let with_block = |name: &String| {
                let block = self.capabilities.get(name).ok_or_else(|| {
                    (
                        format!("there is no capability block `{name}`"),
                        name.clone(),
                    )
                })?;
                let mut extended = profile.clone();
                block.apply(&mut extended).map(|()| extended)
            };
            // A device may have any one of several blocks, so only what they share is sure.
            let each: Vec<Profile> = names
                .iter()
                .map(with_block)
                .collect::<Result<_, Refusal>>()?;
            if let Some(shared) = each.into_iter().reduce(Profile::meet) {
                *profile = shared;
            }
        }
        Ok(())
    }
}

impl Block {
    fn names(&self) -> impl Iterator<Item = &String> {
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

    fn apply(&self, profile: &mut Profile) -> Result<(), Refusal> {
        self.others
            .keys()
            .try_for_each(|key| check_spelling(key, ["extensions", "features", "properties"]))?;
        profile.extensions.extend(self.extensions.keys().cloned());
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
    let is_meant = |known: &&str| {
        *known != name
            && known
                .trim_end_matches('s')
                .eq_ignore_ascii_case(name.trim_end_matches('s'))
    };
    known.into_iter().find(is_meant).map_or(Ok(()), |meant| {
        Err((format!("`{name}` must be spelt `{meant}`"), name.into()))
    })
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
                    let count = crate::diagnostic::counted(expected.unwrap_or(1), "whole number");
                    return Err((format!("`{name}` must be {count}"), name.to_owned()));
                }
                _ => {}
            }
        }
    }
    Ok(())
}

fn stages(flags: &[&str]) -> Vec<Stage> {
    // `VK_SHADER_STAGE_ALL` counts only by itself: `vulkaninfo` adds it to any list that is not empty.
    let named = |stage: &Stage| {
        let name = if *stage == Stage::RayGeneration {
            "RAYGEN".into()
        } else {
            stage.name().to_uppercase()
        };
        flags
            .iter()
            .any(|flag| flag.starts_with(&format!("VK_SHADER_STAGE_{name}_BIT")))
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
