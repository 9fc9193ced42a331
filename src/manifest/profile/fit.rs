//! Checks a variant's needs against a profile.

use std::fmt;

use super::{PORTABILITY_FEATURES, Profile};
use crate::manifest::target::{Stage, Version};
use crate::manifest::vulkan_table::{TABLE, knows_capability};
use crate::manifest::{DescriptorType, Interface, LOCATIONS, Lane, Needs, StageVariable, Variant};

/// Something that a variant needs and a device lacks.
#[derive(Clone, Debug, PartialEq)]
pub enum Misfit {
    Version(Version),
    /// A SPIR-V capability or extension, of which we cannot say what it takes.
    Unknown(String),
    Feature(String),
    Extension(String),
    Property(String),
    SubgroupOperation(String),
    SubgroupStage(Stage),
    SubgroupSize(u32),
    Limit {
        name: String,
        needed: u64,
        offered: u64,
    },
}

/// Completes "needs ...".
impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Version(version) => write!(f, "Vulkan {version}"),
            Self::Unknown(what) => write!(
                f,
                "the SPIR-V {what}, which spvkiln does not know on any device"
            ),
            Self::Feature(name) => write!(f, "the feature {name}"),
            Self::Extension(name) => write!(f, "the extension {name}"),
            Self::Property(name) => write!(f, "the property {name}"),
            Self::SubgroupOperation(name) => write!(f, "{name} subgroup operations"),
            Self::SubgroupStage(stage) => write!(f, "subgroup operations in the {stage} stage"),
            Self::SubgroupSize(size) => write!(f, "a subgroup size of {size}"),
            Self::Limit {
                name,
                needed,
                offered,
            } => write!(f, "{name} of {needed} (the limit is {offered})"),
        }
    }
}

impl Profile {
    /// Everything that stops `variant` from running here. Cooperative matrix shapes are not checked:
    /// profiles do not list them.
    pub fn misfits(&self, variant: &Variant) -> Vec<Misfit> {
        let mut misfits = Vec::new();
        if variant.target_env.vulkan() > self.api_version {
            misfits.push(Misfit::Version(variant.target_env.vulkan()));
        }
        misfits.extend(self.unmet_needs(&variant.needs, variant.stage));
        if let Some(size) = variant.required_subgroup_size {
            let bound = |name| self.first_of(name);
            let in_range =
                (bound("minSubgroupSize")..=bound("maxSubgroupSize")).contains(&u64::from(size));
            if !in_range || !self.required_subgroup_size_stages.contains(&variant.stage) {
                misfits.push(Misfit::SubgroupSize(size));
            }
        }
        for misfit in variant.shipped_interfaces().iter().flat_map(|interface| {
            let pinned = variant
                .required_subgroup_size
                .and_then(|size| self.too_many_subgroups(interface, size));
            self.exceeded_limits(interface).into_iter().chain(pinned)
        }) {
            if !misfits.contains(&misfit) {
                misfits.push(misfit);
            }
        }
        misfits
    }

    /// A limit that is not known is 0.
    fn first_of(&self, name: &str) -> u64 {
        self.limit(name)
            .and_then(<[_]>::first)
            .copied()
            .unwrap_or(0)
    }

    fn too_many_subgroups(&self, interface: &Interface, size: u32) -> Option<Misfit> {
        const NAME: &str = "maxComputeWorkgroupSubgroups";
        let groups = interface
            .entry_points
            .iter()
            .filter_map(|entry| entry.local_size);
        let invocations = groups
            .map(|size| size.map(u64::from).into_iter().fold(1, u64::saturating_mul))
            .max()?;
        let offered = match self.limit(NAME) {
            Some(_) => self.first_of(NAME),
            // The largest group must fit at some size.
            None => self
                .first_of("maxComputeWorkGroupInvocations")
                .checked_div(self.first_of("maxSubgroupSize"))?,
        };
        let needed = invocations.div_ceil(size.max(1).into());
        (needed > offered && self.required_subgroup_size_stages.contains(&Stage::Compute)).then(
            || Misfit::Limit {
                name: NAME.into(),
                needed,
                offered,
            },
        )
    }

    fn has_property(&self, name: &str) -> bool {
        if PORTABILITY_FEATURES.contains(&name) {
            !self.extensions.contains("VK_KHR_portability_subset") || self.features.contains(name)
        } else {
            self.properties.contains(name)
        }
    }

    /// The needs that the device does not meet, or is not known to.
    pub fn unmet_needs(&self, needs: &Needs, stage: Stage) -> Vec<Misfit> {
        let features = needs
            .features
            .difference(&self.features)
            .cloned()
            .map(Misfit::Feature);
        let extensions = needs
            .device_extensions
            .iter()
            .filter(|name| !self.has_extension(name));
        let properties = needs
            .properties
            .iter()
            .filter(|name| !self.has_property(name))
            .cloned()
            .map(Misfit::Property);
        let operations = needs
            .subgroup_operations
            .difference(&self.subgroup_operations);
        let wrong_stage =
            !needs.subgroup_operations.is_empty() && !self.subgroup_stages.contains(&stage);
        let limits = needs.limits.iter().filter_map(|(name, &needed)| {
            let offered = self.first_of(name);
            (needed > offered).then(|| Misfit::Limit {
                name: name.clone(),
                needed,
                offered,
            })
        });
        let capabilities = needs
            .capabilities
            .iter()
            .filter(|name| !knows_capability(name));
        let of_spirv = needs
            .extensions
            .iter()
            .filter(|name| !TABLE.extensions.contains_key(*name));
        let unknown = (capabilities.map(|name| format!("capability {name}")))
            .chain(of_spirv.map(|name| format!("extension {name}")));
        unknown
            .map(Misfit::Unknown)
            .chain(features)
            .chain(limits)
            .chain(extensions.cloned().map(Misfit::Extension))
            .chain(properties)
            .chain(operations.cloned().map(Misfit::SubgroupOperation))
            .chain(wrong_stage.then_some(Misfit::SubgroupStage(stage)))
            .collect()
    }

    /// The limits on work groups, locations, shared memory, push constants and descriptors that `interface` is over.
    pub fn exceeded_limits(&self, interface: &Interface) -> Vec<Misfit> {
        use DescriptorType::*;
        let mut misfits = Vec::new();
        let mut check = |name: &str, element: usize, needed: u64| {
            let Some(values) = self.limit(name) else {
                return;
            };
            if let Some(&offered) = values.get(element).filter(|&&offered| needed > offered) {
                let name = if values.len() > 1 {
                    format!("{name}[{element}]")
                } else {
                    name.to_owned()
                };
                misfits.push(Misfit::Limit {
                    name,
                    needed,
                    offered,
                });
            }
        };
        for entry in &interface.entry_points {
            let [inputs, outputs] = [&entry.inputs, &entry.outputs]
                .map(|variables| variables.iter().map(locations_up_to).max().unwrap_or(0));
            match entry.stage {
                Stage::Vertex => {
                    check("maxVertexInputAttributes", 0, inputs);
                    check("maxVertexOutputComponents", 0, 4 * outputs);
                }
                Stage::Fragment => {
                    let stored = interface
                        .bindings
                        .iter()
                        .filter(|binding| binding.is_writable());
                    let stored: u64 = stored
                        .map(|binding| u64::from(binding.descriptors().max(1)))
                        .sum();
                    check("maxFragmentInputComponents", 0, 4 * inputs);
                    check("maxFragmentOutputAttachments", 0, outputs);
                    // Without any, the limit above has said it all.
                    if stored > 0 {
                        check(
                            "maxFragmentCombinedOutputResources",
                            0,
                            stored + entry.outputs.len() as u64,
                        );
                    }
                }
                _ => {}
            }
            let Some(size) = entry.local_size.map(|size| size.map(u64::from)) else {
                continue;
            };
            let stage = match entry.stage {
                Stage::Task => "Task",
                Stage::Mesh => "Mesh",
                _ => "Compute",
            };
            (0..3).for_each(|axis| check(&format!("max{stage}WorkGroupSize"), axis, size[axis]));
            check(
                &format!("max{stage}WorkGroupInvocations"),
                0,
                size.into_iter().fold(1, u64::saturating_mul),
            );
            check(
                &format!("max{stage}SharedMemorySize"),
                0,
                interface.shared_memory_size.into(),
            );
        }
        check(
            "maxPushConstantsSize",
            0,
            interface.push_constant_size.into(),
        );
        let bindings = &interface.bindings;
        check(
            "maxBoundDescriptorSets",
            0,
            bindings.last().map_or(0, |last| u64::from(last.set) + 1),
        );
        let count = |counts: &dyn Fn(DescriptorType) -> bool| {
            let counted = bindings
                .iter()
                .filter(|binding| counts(binding.descriptor_type));
            counted
                .map(|binding| u64::from(binding.descriptors().max(1)))
                .sum()
        };
        let kinds: [(&str, &[DescriptorType]); 6] = [
            ("Samplers", &[Sampler, CombinedImageSampler]),
            (
                "SampledImages",
                &[CombinedImageSampler, SampledImage, UniformTexelBuffer],
            ),
            ("StorageImages", &[StorageImage, StorageTexelBuffer]),
            ("UniformBuffers", &[UniformBuffer]),
            ("StorageBuffers", &[StorageBuffer]),
            ("InputAttachments", &[InputAttachment]),
        ];
        for (name, types) in kinds {
            check(
                &format!("maxPerStageDescriptor{name}"),
                0,
                count(&|ty| types.contains(&ty)),
            );
        }
        check(
            "maxPerStageResources",
            0,
            count(&|ty| !matches!(ty, Sampler | AccelerationStructure | Tensor)),
        );
        let uniforms = bindings
            .iter()
            .filter(|binding| binding.descriptor_type == UniformBuffer);
        check(
            "maxUniformBufferRange",
            0,
            uniforms
                .map(|binding| binding.size.into())
                .max()
                .unwrap_or(0),
        );
        misfits
    }
}

/// One more than the last location that `variable` takes.
fn locations_up_to(variable: &StageVariable) -> u64 {
    let last = |lanes: Vec<Lane>| lanes.last().map_or(0, |lane| lane.location as usize + 1);
    variable.lanes().map_or(LOCATIONS + 1, last) as u64
}
