//! What clspv's reflection says of a module: its kernels' arguments, and what the host supplies.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::defaults::is_default;
use crate::support::spelling::spelt;

/// A descriptor (set and binding), a range of the push constants (offset and size), or a range of a buffer
/// (all four).
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Place {
    #[serde(skip_serializing_if = "is_default")]
    pub set: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub binding: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub offset: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub size: Option<u32>,
}

impl Place {
    pub fn slot(&self) -> Option<(u32, u32)> {
        self.set.zip(self.binding)
    }
}

spelt! {
    /// How an argument reaches the kernel; one for each of clspv's `Argument*` instructions.
    ArgumentKind {
        StorageBuffer = "storage_buffer",
        Uniform = "uniform",
        PodStorageBuffer = "pod_storage_buffer",
        PodUniform = "pod_uniform",
        PodPushConstant = "pod_push_constant",
        SampledImage = "sampled_image",
        StorageImage = "storage_image",
        Sampler = "sampler",
        Workgroup = "workgroup",
        PointerPushConstant = "pointer_push_constant",
        PointerUniform = "pointer_uniform",
        StorageTexelBuffer = "storage_texel_buffer",
        UniformTexelBuffer = "uniform_texel_buffer",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Argument {
    pub ordinal: u32,
    /// `arg` and the ordinal, when the module gives no name.
    pub name: String,
    pub kind: ArgumentKind,
    /// As in the source, such as "float4*".
    #[serde(default, skip_serializing_if = "is_default")]
    pub type_name: Option<String>,
    #[serde(flatten)]
    pub place: Place,
    /// For a `local` pointer: the constant that sets how many elements it has, and the bytes in one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub spec_id: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub element_size: Option<u32>,
    /// Where the host puts an image's "channel_order" and "channel_data_type", and a sampler's "sampler_mask".
    #[serde(default, skip_serializing_if = "is_default")]
    pub host_values: BTreeMap<String, Place>,
}

spelt! {
    /// OpenCL's `CLK_ADDRESS_*`, in the order of their codes.
    Addressing {
        None = "none",
        ClampToEdge = "clamp_to_edge",
        Clamp = "clamp",
        Repeat = "repeat",
        MirroredRepeat = "mirrored_repeat",
    }
}

spelt! {
    Filter { Nearest = "nearest", Linear = "linear" }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LiteralSampler {
    pub set: u32,
    pub binding: u32,
    pub mask: u32,
    pub normalized: bool,
    pub addressing: Addressing,
    pub filter: Filter,
}

impl LiteralSampler {
    /// Bit 0 is for normalised coordinates, bits 1 to 3 for the addressing, bits 4 and 5 for the filter.
    pub fn decode((set, binding): (u32, u32), mask: u32) -> Option<Self> {
        let filter = match mask >> 4 {
            // A sampler that names no filter.
            0 | 1 => Filter::Nearest,
            2 => Filter::Linear,
            _ => return None,
        };
        let addressing = *Addressing::ALL.get(mask as usize >> 1 & 7)?;
        Some(Self {
            set,
            binding,
            mask,
            normalized: mask & 1 == 1,
            addressing,
            filter,
        })
    }
}

/// A buffer of the program's own, at a descriptor or behind an address in the push constants.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProgramData {
    /// Program-scope variables, rather than constants.
    pub writable: bool,
    #[serde(flatten)]
    pub place: Place,
    /// Its first contents, two digits to a byte.
    pub hex: String,
}

impl ProgramData {
    /// `None` when `hex` is not pairs of hexadecimal digits.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        hex::decode(&self.hex).ok()
    }

    pub fn name(&self) -> &'static str {
        if self.writable {
            "variables"
        } else {
            "constants"
        }
    }
}

/// A pointer among the program-scope variables, which the host aims at another of them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Relocation {
    pub object_offset: u32,
    pub pointer_offset: u32,
    pub pointer_size: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Printf {
    #[serde(flatten)]
    pub place: Place,
    /// In bytes, with the counter at its start.
    pub buffer_size: u32,
    /// Sorted by id.
    pub strings: Vec<PrintfString>,
}

/// A call's format, or a literal that is passed to `%s`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PrintfString {
    pub id: u32,
    pub text: String,
    pub argument_sizes: Vec<u32>,
}
