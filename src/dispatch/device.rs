//! What a device offers, which device the user means, and why a variant cannot run on one.

use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::data::Format;
use super::job::{Job, Kind, Work};
use crate::manifest::profile::{Misfit, Profile};
use crate::manifest::{
    CooperativeMatrix, DescriptorType, Dimension, ElementType, MatrixRole, Variant,
};
use crate::support::spelling::spelt;

spelt! {
    /// In the order in which hardware is preferred.
    DeviceKind {
        Discrete = "discrete",
        Integrated = "integrated",
        Virtual = "virtual",
        Lavapipe = "lavapipe",
        Software = "software",
        Simulator = "simulator",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Device {
    pub kind: DeviceKind,
    /// The machine, as in `ssh:board`, if it is not this one.
    pub host: Option<String>,
    pub driver: String,
    pub subgroup_size: u32,
    pub profile: Profile,
    pub matrices: Vec<MatrixShape>,
    pub formats: BTreeMap<Format, BTreeSet<FormatUse>>,
}

/// One cooperative multiplication that a device has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MatrixShape {
    /// M, N and K.
    pub sizes: [u32; 3],
    /// Of A, B, the accumulator and the result.
    pub elements: [ElementType; 4],
    pub scope: u32,
}

spelt! {
    /// What a device can do with a format.
    FormatUse {
        SampledImage = "SAMPLED_IMAGE",
        LinearFilter = "SAMPLED_IMAGE_FILTER_LINEAR",
        StorageImage = "STORAGE_IMAGE",
        ColorAttachment = "COLOR_ATTACHMENT",
        DepthAttachment = "DEPTH_STENCIL_ATTACHMENT",
        UniformTexelBuffer = "UNIFORM_TEXEL_BUFFER",
        StorageTexelBuffer = "STORAGE_TEXEL_BUFFER",
        VertexBuffer = "VERTEX_BUFFER",
    }
}

/// A device as `--device` and case files name it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Choice {
    Any,
    Hardware,
    Kind(DeviceKind),
    /// Part of the device's name, in any case.
    Name(String),
}

impl FromStr for Choice {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(match text {
            "hardware" => Self::Hardware,
            _ => text
                .parse()
                .map_or_else(|_| Self::Name(text.into()), Self::Kind),
        })
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Any => write!(f, "Vulkan device"),
            Self::Hardware => write!(f, "hardware device"),
            Self::Kind(kind) => write!(f, "{kind} device"),
            Self::Name(name) => write!(f, "device whose name holds `{name}`"),
        }
    }
}

impl MatrixShape {
    fn holds(&self, matrix: &CooperativeMatrix) -> bool {
        let ([m, n, k], [a, b, c, result]) = (self.sizes, self.elements);
        let (size, elements) = match matrix.role {
            MatrixRole::A => ((m, k), [a; 2]),
            MatrixRole::B => ((k, n), [b; 2]),
            MatrixRole::Accumulator => ((m, n), [c, result]),
        };
        size == (matrix.rows, matrix.columns)
            && elements.contains(&matrix.element)
            && self.scope == matrix.scope
    }
}

impl Device {
    pub fn name(&self) -> &str {
        &self.profile.name
    }

    pub fn is(&self, choice: &Choice) -> bool {
        match choice {
            Choice::Any => true,
            Choice::Name(name) if self.host.as_ref() == Some(name) => true,
            Choice::Hardware => self.kind < DeviceKind::Lavapipe,
            Choice::Kind(kind) => self.kind == *kind,
            Choice::Name(name) => self.name().to_lowercase().contains(&name.to_lowercase()),
        }
    }

    pub fn has(&self, feature: &str) -> bool {
        self.kind == DeviceKind::Simulator || self.profile.features.contains(feature)
    }

    /// Why `variant` cannot run here. The simulator finds that out as it reads the module.
    pub fn refuses(&self, variant: &Variant) -> Option<String> {
        if self.kind == DeviceKind::Simulator {
            return None;
        }
        let mut needs: Vec<String> = self
            .profile
            .misfits(variant)
            .iter()
            .map(Misfit::to_string)
            .collect();
        let lacking =
            |matrix: &&CooperativeMatrix| !self.matrices.iter().any(|shape| shape.holds(matrix));
        if let Some(matrix) = variant.interface.cooperative_matrices.iter().find(lacking) {
            let CooperativeMatrix {
                role,
                element,
                rows,
                columns,
                ..
            } = matrix;
            needs.push(format!(
                "a cooperative matrix of {rows}x{columns} {element} as operand {role}"
            ));
        }
        (!needs.is_empty()).then(|| format!("needs {}", needs.join(", ")))
    }

    /// Why the resources or the dispatch of `job` cannot be had here.
    pub fn refuses_job(&self, job: &Job) -> Option<String> {
        if self.kind == DeviceKind::Simulator {
            return None;
        }
        if !job.addresses.is_empty() && !self.has("bufferDeviceAddress") {
            return Some("needs the feature bufferDeviceAddress".into());
        }
        let over = |name: &str, axis: usize, needed: u64| {
            let offered = *self.profile.limits.get(name)?.get(axis)?;
            (needed > offered).then(|| {
                format!(
                    "needs {}",
                    Misfit::Limit {
                        name: name.into(),
                        needed,
                        offered
                    }
                )
            })
        };
        let lacks = |format: Format, wanted: FormatUse| {
            (!self.formats[&format].contains(&wanted))
                .then(|| format!("needs the format {format} with {wanted}"))
        };
        let resource = |index: usize| {
            let (resource, slot) = (
                &job.resources[index],
                job.slots
                    .iter()
                    .find(|slot| slot.resources.contains(&index)),
            );
            let (size, bound_as) = (resource.size as u64, slot.map(|slot| slot.descriptor_type));
            match (&resource.kind, bound_as) {
                (Kind::Buffer, Some(DescriptorType::UniformBuffer)) => {
                    over("maxUniformBufferRange", 0, size)
                }
                (Kind::Buffer, _) => over("maxStorageBufferRange", 0, size),
                (&Kind::TexelBuffer(format), _) => {
                    let storage = bound_as == Some(DescriptorType::StorageTexelBuffer);
                    let feature = if storage {
                        FormatUse::StorageTexelBuffer
                    } else {
                        FormatUse::UniformTexelBuffer
                    };
                    lacks(format, feature)
                        .or_else(|| over("maxTexelBufferElements", 0, size / format.size() as u64))
                }
                (Kind::Image(picture) | Kind::Attachment { picture, .. }, _) => {
                    let feature = match bound_as {
                        None => FormatUse::ColorAttachment,
                        Some(DescriptorType::StorageImage) => FormatUse::StorageImage,
                        _ if job.resources.iter().any(|any| any.sampler.is_linear)
                            && picture.format.scalar().range().is_none() =>
                        {
                            FormatUse::LinearFilter
                        }
                        _ => FormatUse::SampledImage,
                    };
                    let limit = |axis| match (picture.dimension, axis) {
                        (Dimension::D3, _) => "maxImageDimension3D",
                        (_, 2) => "maxImageArrayLayers",
                        (Dimension::D1, _) => "maxImageDimension1D",
                        _ => "maxImageDimension2D",
                    };
                    let too_large = |axis: usize| over(limit(axis), 0, picture.extent[axis].into());
                    lacks(picture.format, feature).or_else(|| (0..3).find_map(too_large))
                }
                (
                    &Kind::Attribute {
                        format,
                        location,
                        locations,
                    },
                    _,
                ) => lacks(format, FormatUse::VertexBuffer).or_else(|| {
                    over(
                        "maxVertexInputAttributes",
                        0,
                        u64::from(location) + u64::from(locations),
                    )
                }),
                (Kind::Depth(picture), _) => lacks(picture.format, FormatUse::DepthAttachment),
                (Kind::Sampler { .. }, _) => None,
            }
        };
        let dispatch = |work: &Work| match work {
            Work::Grid(counts) => {
                (0..3).find_map(|axis| over("maxComputeWorkGroupCount", axis, counts[axis].into()))
            }
            _ => None,
        };
        (0..job.resources.len())
            .find_map(resource)
            .or_else(|| job.runs.iter().find_map(|run| dispatch(&run.work)))
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            kind,
            driver,
            subgroup_size,
            profile,
            ..
        } = self;
        write!(
            f,
            "{} ({kind}; {}; Vulkan {}; subgroups of {subgroup_size})",
            profile.name,
            driver.trim(),
            profile.api_version
        )?;
        self.host
            .iter()
            .try_for_each(|host| write!(f, " on {host}"))
    }
}
