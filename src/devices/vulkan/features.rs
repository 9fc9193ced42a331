//! Reads and enables features by name. `scripts/vulkan_features.py` generates the table.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::c_void;
use std::sync::LazyLock;

use ash::vk;
use serde::Deserialize;

use crate::dispatch::job::Enabled;
use crate::manifest::profile::Profile;
use crate::manifest::target::Version;
use crate::manifest::vulkan_table;

#[derive(Deserialize)]
struct Structure {
    name: String,
    #[serde(rename = "type")]
    structure_type: i32,
    version: Option<Version>,
    extensions: Vec<String>,
    members: Vec<String>,
}

#[derive(Deserialize)]
struct Table {
    /// The first is `VkPhysicalDeviceFeatures2`.
    structures: Vec<Structure>,
    dependencies: HashMap<String, Vec<String>>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    serde_json::from_str(include_str!("features.json")).expect("the generated table is well formed")
});

/// Any feature structure: all are a type, a link and a row of booleans.
#[repr(C)]
struct Block {
    structure_type: i32,
    next: *mut c_void,
    values: [vk::Bool32; 64],
}

/// Feature structures, linked for Vulkan.
pub struct Chain {
    structures: Vec<&'static Structure>,
    blocks: Vec<Block>,
}

impl Chain {
    fn of(structures: Vec<&'static Structure>) -> Self {
        let block = |structure: &&Structure| Block {
            structure_type: structure.structure_type,
            next: std::ptr::null_mut(),
            values: [0; 64],
        };
        Self {
            blocks: structures.iter().map(block).collect(),
            structures,
        }
    }

    /// Every structure that a device knows.
    fn offered(profile: &Profile) -> Vec<&'static Structure> {
        let known = |structure: &&Structure| {
            structure
                .version
                .is_some_and(|version| version <= profile.api_version)
                || structure
                    .extensions
                    .iter()
                    .any(|name| profile.extensions.contains(name))
        };
        TABLE.structures.iter().filter(known).collect()
    }

    /// The head of the chain, valid until the chain is next used.
    pub fn link(&mut self) -> *mut c_void {
        self.blocks
            .iter_mut()
            .rfold(std::ptr::null_mut(), |next, block| {
                block.next = next;
                std::ptr::from_mut(block).cast()
            })
    }

    /// The features that a device has.
    pub fn query(
        instance: &ash::Instance,
        device: vk::PhysicalDevice,
        profile: &Profile,
    ) -> BTreeSet<String> {
        let mut chain = Self::of(Self::offered(profile));
        // SAFETY: the first block has the type and layout of `VkPhysicalDeviceFeatures2`.
        unsafe { (instance.fp_v1_1().get_physical_device_features2)(device, chain.link().cast()) };
        let mut values = HashMap::new();
        for (structure, block) in chain.structures.iter().zip(&chain.blocks) {
            for (name, &value) in structure.members.iter().zip(&block.values) {
                values.entry(name).or_insert(value != 0);
            }
        }
        values
            .into_iter()
            .filter(|(_, has)| *has)
            .map(|(name, _)| name.clone())
            .collect()
    }

    /// What creating a device with `enabled` takes: the chain, and the extensions.
    pub fn enable(enabled: &Enabled, profile: &Profile) -> (Self, BTreeSet<String>) {
        let mut unplaced: BTreeSet<&String> =
            enabled.features.intersection(&profile.features).collect();
        let mut pending: Vec<&String> = enabled.extensions.iter().collect();
        let (mut structures, mut rows) = (Vec::new(), Vec::new());
        for structure in Self::offered(profile) {
            let row: Vec<bool> = structure
                .members
                .iter()
                .map(|name| unplaced.remove(name))
                .collect();
            if structures.is_empty() || row.contains(&true) {
                if structure
                    .version
                    .is_none_or(|version| version > profile.api_version)
                {
                    pending.extend(
                        structure
                            .extensions
                            .iter()
                            .find(|name| profile.extensions.contains(*name)),
                    );
                }
                structures.push(structure);
                rows.push(row);
            }
        }
        let mut chain = Self::of(structures);
        for (block, row) in chain.blocks.iter_mut().zip(rows) {
            block
                .values
                .iter_mut()
                .zip(row)
                .for_each(|(value, on)| *value = on.into());
        }
        let mut extensions = BTreeSet::new();
        while let Some(name) = pending.pop() {
            let absorbed = vulkan_table::TABLE
                .promotions
                .get(name)
                .is_some_and(|&core| core <= profile.api_version);
            // In core, this one's capability hangs on features that the manifest does not name.
            let wanted = !absorbed || name == "VK_EXT_shader_viewport_index_layer";
            if wanted && profile.extensions.contains(name) && extensions.insert(name.clone()) {
                pending.extend(TABLE.dependencies.get(name).into_iter().flatten());
            }
        }
        (chain, extensions)
    }
}

/// Each feature that the device knows of, and whether it has it, by the first structure that holds it.
pub fn by_structure(profile: &Profile) -> BTreeMap<&'static str, BTreeMap<&'static str, bool>> {
    let (mut all, mut placed) = (BTreeMap::<_, BTreeMap<_, _>>::new(), BTreeSet::new());
    for structure in Chain::offered(profile) {
        for name in structure.members.iter().filter(|name| placed.insert(*name)) {
            all.entry(structure.name.as_str())
                .or_default()
                .insert(name.as_str(), profile.features.contains(name));
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_structure_fits_a_block_and_the_core_one_is_first() {
        assert!(
            TABLE
                .structures
                .iter()
                .all(|structure| structure.members.len() <= 64)
        );
        assert_eq!(
            TABLE.structures[0].structure_type,
            vk::StructureType::PHYSICAL_DEVICE_FEATURES_2.as_raw()
        );
    }
}
