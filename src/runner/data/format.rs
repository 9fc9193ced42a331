//! The image formats that a shader can name, and their Vulkan numbers.

use std::fmt;

use ash::vk::Format as Vk;
use serde::{Deserialize, Serialize};

use super::Scalar::{self, *};

/// SPIR-V's name in lower case, Vulkan's format, and a texel's scalars. A packed texel counts as one integer.
const TABLE: [(&str, Vk, Scalar, u32); 45] = [
    ("r32f", Vk::R32_SFLOAT, Float(4), 1),
    ("rg32f", Vk::R32G32_SFLOAT, Float(4), 2),
    ("rgb32f", Vk::R32G32B32_SFLOAT, Float(4), 3),
    ("rgba32f", Vk::R32G32B32A32_SFLOAT, Float(4), 4),
    ("r16f", Vk::R16_SFLOAT, Float(2), 1),
    ("rg16f", Vk::R16G16_SFLOAT, Float(2), 2),
    ("rgba16f", Vk::R16G16B16A16_SFLOAT, Float(2), 4),
    ("r8", Vk::R8_UNORM, Unorm(1), 1),
    ("rg8", Vk::R8G8_UNORM, Unorm(1), 2),
    ("rgba8", Vk::R8G8B8A8_UNORM, Unorm(1), 4),
    ("r16", Vk::R16_UNORM, Unorm(2), 1),
    ("rg16", Vk::R16G16_UNORM, Unorm(2), 2),
    ("rgba16", Vk::R16G16B16A16_UNORM, Unorm(2), 4),
    ("r8snorm", Vk::R8_SNORM, Snorm(1), 1),
    ("rg8snorm", Vk::R8G8_SNORM, Snorm(1), 2),
    ("rgba8snorm", Vk::R8G8B8A8_SNORM, Snorm(1), 4),
    ("r16snorm", Vk::R16_SNORM, Snorm(2), 1),
    ("rg16snorm", Vk::R16G16_SNORM, Snorm(2), 2),
    ("rgba16snorm", Vk::R16G16B16A16_SNORM, Snorm(2), 4),
    ("r8i", Vk::R8_SINT, Int(1), 1),
    ("rg8i", Vk::R8G8_SINT, Int(1), 2),
    ("rgba8i", Vk::R8G8B8A8_SINT, Int(1), 4),
    ("r16i", Vk::R16_SINT, Int(2), 1),
    ("rg16i", Vk::R16G16_SINT, Int(2), 2),
    ("rgba16i", Vk::R16G16B16A16_SINT, Int(2), 4),
    ("r32i", Vk::R32_SINT, Int(4), 1),
    ("rg32i", Vk::R32G32_SINT, Int(4), 2),
    ("rgb32i", Vk::R32G32B32_SINT, Int(4), 3),
    ("rgba32i", Vk::R32G32B32A32_SINT, Int(4), 4),
    ("r64i", Vk::R64_SINT, Int(8), 1),
    ("r8ui", Vk::R8_UINT, Uint(1), 1),
    ("rg8ui", Vk::R8G8_UINT, Uint(1), 2),
    ("rgba8ui", Vk::R8G8B8A8_UINT, Uint(1), 4),
    ("r16ui", Vk::R16_UINT, Uint(2), 1),
    ("rg16ui", Vk::R16G16_UINT, Uint(2), 2),
    ("rgba16ui", Vk::R16G16B16A16_UINT, Uint(2), 4),
    ("r32ui", Vk::R32_UINT, Uint(4), 1),
    ("rg32ui", Vk::R32G32_UINT, Uint(4), 2),
    ("rgb32ui", Vk::R32G32B32_UINT, Uint(4), 3),
    ("rgba32ui", Vk::R32G32B32A32_UINT, Uint(4), 4),
    ("r64ui", Vk::R64_UINT, Uint(8), 1),
    ("rgb10a2", Vk::A2B10G10R10_UNORM_PACK32, Uint(4), 1),
    ("rgb10a2ui", Vk::A2B10G10R10_UINT_PACK32, Uint(4), 1),
    ("r11fg11fb10f", Vk::B10G11R11_UFLOAT_PACK32, Uint(4), 1),
    ("d32f", Vk::D32_SFLOAT, Float(4), 1),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Format(usize);

impl Format {
    pub const DEPTH: Self = Self(TABLE.len() - 1);

    pub fn all() -> impl Iterator<Item = Self> {
        (0..TABLE.len()).map(Self)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|format| TABLE[format.0].0 == name)
    }

    pub fn holding(scalar: Scalar, components: u32) -> Option<Self> {
        Self::all().find(|format| (format.scalar(), format.components()) == (scalar, components))
    }

    pub fn vulkan(self) -> Vk {
        TABLE[self.0].1
    }

    pub fn scalar(self) -> Scalar {
        TABLE[self.0].2
    }

    pub fn components(self) -> u32 {
        TABLE[self.0].3
    }

    /// Bytes in one texel.
    pub fn size(self) -> usize {
        self.scalar().size() * self.components() as usize
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(TABLE[self.0].0)
    }
}

impl From<Format> for String {
    fn from(format: Format) -> Self {
        format.to_string()
    }
}

impl TryFrom<String> for Format {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        Self::named(&name).ok_or(name)
    }
}
