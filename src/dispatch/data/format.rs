//! The image formats that a shader can name.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Scalar::{self, *};
use crate::support::spelling::NotOneOf;

/// SPIR-V's name in lower case, and a texel's scalars. A packed texel counts as one integer.
const TABLE: [(&str, Scalar, u32); 45] = [
    ("r32f", Float(4), 1),
    ("rg32f", Float(4), 2),
    ("rgb32f", Float(4), 3),
    ("rgba32f", Float(4), 4),
    ("r16f", Float(2), 1),
    ("rg16f", Float(2), 2),
    ("rgba16f", Float(2), 4),
    ("r8", Unorm(1), 1),
    ("rg8", Unorm(1), 2),
    ("rgba8", Unorm(1), 4),
    ("r16", Unorm(2), 1),
    ("rg16", Unorm(2), 2),
    ("rgba16", Unorm(2), 4),
    ("r8snorm", Snorm(1), 1),
    ("rg8snorm", Snorm(1), 2),
    ("rgba8snorm", Snorm(1), 4),
    ("r16snorm", Snorm(2), 1),
    ("rg16snorm", Snorm(2), 2),
    ("rgba16snorm", Snorm(2), 4),
    ("r8i", Int(1), 1),
    ("rg8i", Int(1), 2),
    ("rgba8i", Int(1), 4),
    ("r16i", Int(2), 1),
    ("rg16i", Int(2), 2),
    ("rgba16i", Int(2), 4),
    ("r32i", Int(4), 1),
    ("rg32i", Int(4), 2),
    ("rgb32i", Int(4), 3),
    ("rgba32i", Int(4), 4),
    ("r64i", Int(8), 1),
    ("r8ui", Uint(1), 1),
    ("rg8ui", Uint(1), 2),
    ("rgba8ui", Uint(1), 4),
    ("r16ui", Uint(2), 1),
    ("rg16ui", Uint(2), 2),
    ("rgba16ui", Uint(2), 4),
    ("r32ui", Uint(4), 1),
    ("rg32ui", Uint(4), 2),
    ("rgb32ui", Uint(4), 3),
    ("rgba32ui", Uint(4), 4),
    ("r64ui", Uint(8), 1),
    ("rgb10a2", Uint(4), 1),
    ("rgb10a2ui", Uint(4), 1),
    ("r11fg11fb10f", Uint(4), 1),
    ("d32f", Float(4), 1),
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

    pub fn name(self) -> &'static str {
        TABLE[self.0].0
    }

    pub fn scalar(self) -> Scalar {
        TABLE[self.0].1
    }

    pub fn components(self) -> u32 {
        TABLE[self.0].2
    }

    /// Bytes in one texel.
    pub fn size(self) -> usize {
        self.scalar().size() * self.components() as usize
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl From<Format> for String {
    fn from(format: Format) -> Self {
        format.to_string()
    }
}

impl TryFrom<String> for Format {
    type Error = NotOneOf;

    fn try_from(name: String) -> Result<Self, NotOneOf> {
        Self::named(&name).ok_or_else(|| NotOneOf {
            found: name,
            known: Self::all().map(Self::name).collect(),
        })
    }
}
