//! Vulkan's number for each format, and its flag for each use of one.

use std::collections::BTreeSet;

use ash::vk::{Format as Vk, FormatFeatureFlags as Feature, FormatProperties};

use crate::dispatch::data::Format;
use crate::dispatch::device::FormatUse;

/// By SPIR-V's name in lower case.
const NUMBERS: [(&str, Vk); 45] = [
    ("r32f", Vk::R32_SFLOAT),
    ("rg32f", Vk::R32G32_SFLOAT),
    ("rgb32f", Vk::R32G32B32_SFLOAT),
    ("rgba32f", Vk::R32G32B32A32_SFLOAT),
    ("r16f", Vk::R16_SFLOAT),
    ("rg16f", Vk::R16G16_SFLOAT),
    ("rgba16f", Vk::R16G16B16A16_SFLOAT),
    ("r8", Vk::R8_UNORM),
    ("rg8", Vk::R8G8_UNORM),
    ("rgba8", Vk::R8G8B8A8_UNORM),
    ("r16", Vk::R16_UNORM),
    ("rg16", Vk::R16G16_UNORM),
    ("rgba16", Vk::R16G16B16A16_UNORM),
    ("r8snorm", Vk::R8_SNORM),
    ("rg8snorm", Vk::R8G8_SNORM),
    ("rgba8snorm", Vk::R8G8B8A8_SNORM),
    ("r16snorm", Vk::R16_SNORM),
    ("rg16snorm", Vk::R16G16_SNORM),
    ("rgba16snorm", Vk::R16G16B16A16_SNORM),
    ("r8i", Vk::R8_SINT),
    ("rg8i", Vk::R8G8_SINT),
    ("rgba8i", Vk::R8G8B8A8_SINT),
    ("r16i", Vk::R16_SINT),
    ("rg16i", Vk::R16G16_SINT),
    ("rgba16i", Vk::R16G16B16A16_SINT),
    ("r32i", Vk::R32_SINT),
    ("rg32i", Vk::R32G32_SINT),
    ("rgb32i", Vk::R32G32B32_SINT),
    ("rgba32i", Vk::R32G32B32A32_SINT),
    ("r64i", Vk::R64_SINT),
    ("r8ui", Vk::R8_UINT),
    ("rg8ui", Vk::R8G8_UINT),
    ("rgba8ui", Vk::R8G8B8A8_UINT),
    ("r16ui", Vk::R16_UINT),
    ("rg16ui", Vk::R16G16_UINT),
    ("rgba16ui", Vk::R16G16B16A16_UINT),
    ("r32ui", Vk::R32_UINT),
    ("rg32ui", Vk::R32G32_UINT),
    ("rgb32ui", Vk::R32G32B32_UINT),
    ("rgba32ui", Vk::R32G32B32A32_UINT),
    ("r64ui", Vk::R64_UINT),
    ("rgb10a2", Vk::A2B10G10R10_UNORM_PACK32),
    ("rgb10a2ui", Vk::A2B10G10R10_UINT_PACK32),
    ("r11fg11fb10f", Vk::B10G11R11_UFLOAT_PACK32),
    ("d32f", Vk::D32_SFLOAT),
];

impl Format {
    pub fn of_vulkan(number: Vk) -> Option<Self> {
        Self::named(NUMBERS.iter().find(|(_, known)| *known == number)?.0)
    }

    pub(super) fn vulkan(self) -> Vk {
        NUMBERS
            .iter()
            .find(|(name, _)| *name == self.name())
            .expect("every format has a number")
            .1
    }
}

pub fn uses(properties: FormatProperties) -> BTreeSet<FormatUse> {
    let (image, buffer) = (
        properties.optimal_tiling_features,
        properties.buffer_features,
    );
    let is_offered = |wanted: &FormatUse| match wanted {
        FormatUse::SampledImage => image.contains(Feature::SAMPLED_IMAGE),
        FormatUse::LinearFilter => image.contains(Feature::SAMPLED_IMAGE_FILTER_LINEAR),
        FormatUse::StorageImage => image.contains(Feature::STORAGE_IMAGE),
        FormatUse::ColorAttachment => image.contains(Feature::COLOR_ATTACHMENT),
        FormatUse::DepthAttachment => image.contains(Feature::DEPTH_STENCIL_ATTACHMENT),
        FormatUse::UniformTexelBuffer => buffer.contains(Feature::UNIFORM_TEXEL_BUFFER),
        FormatUse::StorageTexelBuffer => buffer.contains(Feature::STORAGE_TEXEL_BUFFER),
        FormatUse::VertexBuffer => buffer.contains(Feature::VERTEX_BUFFER),
    };
    FormatUse::ALL.iter().copied().filter(is_offered).collect()
}
