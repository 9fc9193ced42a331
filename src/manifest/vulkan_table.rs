//! What the Vulkan registry says about SPIR-V. `scripts/vulkan_table.py` generates the data.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use rspirv::spirv::Capability;
use serde::Deserialize;

use super::target::Version;

/// One way for a device to offer a capability or an extension: through `version` or `extension`,
/// and then with the feature, property or subgroup operation, if one is named.
#[derive(Debug, Deserialize)]
pub struct Way {
    pub version: Option<Version>,
    pub extension: Option<String>,
    pub feature: Option<String>,
    pub property: Option<String>,
    pub subgroup_operation: Option<String>,
}

#[derive(Deserialize)]
pub struct Table {
    pub capabilities: BTreeMap<String, Vec<Way>>,
    capability_numbers: BTreeMap<String, u32>,
    pub extensions: HashMap<String, Vec<Way>>,
    /// The features that every device with an extension has.
    pub extension_features: HashMap<String, Vec<String>>,
    /// The core version that absorbed each device extension.
    pub promotions: HashMap<String, Version>,
    /// The features that each core version makes mandatory, beyond those of the one before.
    pub mandatory_features: BTreeMap<Version, Vec<String>>,
}

pub static TABLE: LazyLock<Table> = LazyLock::new(|| {
    serde_json::from_str(include_str!("vulkan_table.json"))
        .expect("the generated table is well formed")
});

/// The ways to have `capability`; none when Vulkan does not allow it.
pub fn ways(capability: Capability) -> &'static [&'static Way] {
    // The registry lists a capability under each of its names.
    static BY_VALUE: LazyLock<HashMap<Capability, Vec<&Way>>> = LazyLock::new(|| {
        let mut map: HashMap<Capability, Vec<&Way>> = HashMap::new();
        for (name, ways) in &TABLE.capabilities {
            if let Ok(capability) = name.parse() {
                map.entry(capability).or_default().extend(ways);
            }
        }
        map
    });
    BY_VALUE.get(&capability).map_or(&[], Vec::as_slice)
}

/// The name and the ways of a capability that is newer than the grammar.
pub fn newer_capability(number: u32) -> Option<(&'static str, &'static [Way])> {
    let (name, _) = TABLE
        .capability_numbers
        .iter()
        .find(|(_, known)| **known == number)?;
    Some((name, TABLE.capabilities.get(name)?))
}

/// Whether Vulkan says what a device needs for the capability that a manifest calls `name`.
pub fn knows_capability(name: &str) -> bool {
    TABLE.capabilities.contains_key(name) || name.parse().is_ok_and(|known| !ways(known).is_empty())
}
