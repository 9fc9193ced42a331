//! Checks a variant's needs against a profile.

use std::fmt;

use super::Profile;
use crate::manifest::{DescriptorType, Interface, Needs, StageVariable, Variant};
use crate::target::{Stage, Version};

/// Something that a variant needs and a device lacks.
#[derive(Clone, Debug, PartialEq)]
pub enum Misfit {
    Version(Version),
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
            let bound = |name| {
                self.limits
                    .get(name)
                    .and_then(|values| values.first().copied())
                    .unwrap_or(0)
            };
            let in_range =
                (bound("minSubgroupSize")..=bound("maxSubgroupSize")).contains(&u64::from(size));
            if !in_range || !self.required_subgroup_size_stages.contains(&variant.stage) {
                misfits.push(Misfit::SubgroupSize(size));
            }
        }
        for misfit in variant
            .shipped_interfaces()
            .iter()
            .flat_map(|interface| self.exceeded_limits(interface))
        {
            if !misfits.contains(&misfit) {
                misfits.push(misfit);
            }
        }
        misfits
    }

    /// The features, extensions, properties and subgroup operations that the device lacks.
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
            .difference(&self.properties)
            .cloned()
            .map(Misfit::Property);
        let operations = needs
            .subgroup_operations
            .difference(&self.subgroup_operations);
        let wrong_stage =
            !needs.subgroup_operations.is_empty() && !self.subgroup_stages.contains(&stage);
        features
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
            let Some(values) = self.limits.get(name) else {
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
            let located = match entry.stage {
                Stage::Vertex => Some(("maxVertexInputAttributes", &entry.inputs)),
                Stage::Fragment => Some(("maxFragmentOutputAttachments", &entry.outputs)),
                _ => None,
            };
            if let Some((name, variables)) = located {
                check(
                    name,
                    0,
                    variables.iter().map(locations_up_to).max().unwrap_or(0),
                );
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
            counted.map(|binding| u64::from(binding.count.max(1))).sum()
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
            count(&|ty| !matches!(ty, Sampler | AccelerationStructure)),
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
    let layout = &variable.layout;
    let count = layout
        .lengths
        .iter()
        .fold(layout.columns.max(1), |count, &length| {
            count.saturating_mul(length)
        });
    u64::from(variable.location) + u64::from(count)
}
