//! What a module asks of the code that runs it: entry points, resources and constants.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::defaults::is_default;
use super::opencl::{Argument, LiteralSampler, Place, Printf, ProgramData, Relocation};
use super::target::Stage;
use crate::support::spelling::spelt;

fn one() -> u32 {
    1
}

fn is_one(count: &u32) -> bool {
    *count == 1
}

/// Reflected before optimisation, which drops names and unused bindings. Sizes that depend on a
/// specialisation constant are given at its default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Interface {
    #[serde(default)]
    pub entry_points: Vec<EntryPoint>,
    /// Sorted by set, then binding; one for each slot.
    pub bindings: Vec<Binding>,
    pub push_constant_size: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub push_constants: Vec<Member>,
    /// Sorted by id.
    pub spec_constants: Vec<SpecConstant>,
    /// Bytes of work group memory.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shared_memory_size: u32,
    /// Every cooperative matrix type in the module.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cooperative_matrices: Vec<CooperativeMatrix>,
    /// The kernels of a module that clspv made.
    #[serde(default, skip_serializing_if = "is_default")]
    pub opencl: Option<OpenCl>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EntryPoint {
    pub name: String,
    pub stage: Stage,
    #[serde(default, skip_serializing_if = "is_default")]
    pub local_size: Option<[u32; 3]>,
    /// For each dimension, the specialisation constant that sets it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub local_size_ids: [Option<u32>; 3],
    /// Stage inputs that have a location, sorted by it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub inputs: Vec<StageVariable>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub outputs: Vec<StageVariable>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StageVariable {
    pub location: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub component: u32,
    /// Whether its outermost array has one element for each vertex or primitive, all at the same location.
    #[serde(default, skip_serializing_if = "is_default")]
    pub per_vertex: bool,
    pub name: String,
    #[serde(flatten)]
    pub layout: Layout,
}

spelt! {
    /// A `VkDescriptorType`.
    DescriptorType {
        Sampler = "sampler",
        CombinedImageSampler = "combined_image_sampler",
        SampledImage = "sampled_image",
        StorageImage = "storage_image",
        UniformTexelBuffer = "uniform_texel_buffer",
        StorageTexelBuffer = "storage_texel_buffer",
        UniformBuffer = "uniform_buffer",
        StorageBuffer = "storage_buffer",
        InputAttachment = "input_attachment",
        AccelerationStructure = "acceleration_structure",
        Tensor = "tensor",
    }
}

impl DescriptorType {
    /// The type that serves a shader which declares this one, and any other with the same answer.
    pub fn served_by(self) -> Self {
        match self {
            Self::SampledImage | Self::Sampler => Self::CombinedImageSampler,
            other => other,
        }
    }

    /// The name and value of the Vulkan enumerant.
    pub fn vulkan(self) -> (String, u32) {
        let name = format!("VK_DESCRIPTOR_TYPE_{}", self.name().to_uppercase());
        match self {
            Self::AccelerationStructure => (name + "_KHR", 1_000_150_000),
            Self::Tensor => (name + "_ARM", 1_000_460_000),
            Self::InputAttachment => (name, 10),
            // The rest are declared in Vulkan's order.
            _ => (name, self as u32),
        }
    }
}

spelt! {
    /// What the shader's qualifiers let it do with a resource.
    Access { Read = "read", Write = "write", ReadWrite = "read_write", None = "none" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    pub set: u32,
    pub binding: u32,
    /// The instance name; for a block without one, its only member's name, or else the block's.
    pub name: String,
    #[serde(rename = "type")]
    pub descriptor_type: DescriptorType,
    /// Descriptors in the array; 0 when its length is not fixed.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub count: u32,
    pub access: Access,
    #[serde(default, skip_serializing_if = "is_default")]
    pub block: Option<String>,
    /// A block's bytes, not counting an array of open length.
    #[serde(default, skip_serializing_if = "is_default")]
    pub size: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub members: Vec<Member>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub image: Option<Image>,
    /// Further declarations of the same slot, such as a buffer seen as another type.
    #[serde(default, skip_serializing_if = "is_default")]
    pub aliases: Vec<Binding>,
}

impl Binding {
    pub fn slot(&self) -> (u32, u32) {
        (self.set, self.binding)
    }

    /// Itself and its aliases.
    pub fn declarations(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(&self.aliases)
    }

    /// The descriptors that serve all of its declarations; 0 when their number is not fixed.
    pub fn descriptors(&self) -> u32 {
        let counts = self.declarations().map(|declared| declared.count);
        counts
            .max_by_key(|&count| (count == 0, count))
            .unwrap_or(self.count)
    }

    pub fn is_writable(&self) -> bool {
        self.declarations()
            .any(|declared| matches!(declared.access, Access::Write | Access::ReadWrite))
    }
}

spelt! {
    Dimension { D1 = "1d", D2 = "2d", D3 = "3d", Cube = "cube", Rect = "rect", Buffer = "buffer", Subpass = "subpass" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Image {
    pub dimension: Dimension,
    /// The type that reading a texel gives.
    pub sampled_type: ElementType,
    /// SPIR-V's name in lower case, such as "rgba16f"; absent when the shader gives none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub format: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub arrayed: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub multisampled: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub depth: bool,
}

spelt! {
    /// What is left of a type without its arrays, columns and components.
    ElementType {
        Bool = "bool",
        Int8 = "int8",
        Int16 = "int16",
        Int32 = "int32",
        Int64 = "int64",
        Uint8 = "uint8",
        Uint16 = "uint16",
        Uint32 = "uint32",
        Uint64 = "uint64",
        Float16 = "float16",
        Float32 = "float32",
        Float64 = "float64",
        Bfloat16 = "bfloat16",
        Float8E4M3 = "float8_e4m3",
        Float8E5M2 = "float8_e5m2",
        Pointer = "pointer",
        Struct = "struct",
        Opaque = "opaque",
    }
}

impl ElementType {
    /// Bytes in one scalar; 0 for a structure or an opaque type.
    pub fn size(self) -> u32 {
        match self {
            Self::Int8 | Self::Uint8 | Self::Float8E4M3 | Self::Float8E5M2 => 1,
            Self::Int16 | Self::Uint16 | Self::Float16 | Self::Bfloat16 => 2,
            Self::Bool | Self::Int32 | Self::Uint32 | Self::Float32 => 4,
            Self::Int64 | Self::Uint64 | Self::Float64 | Self::Pointer => 8,
            Self::Struct | Self::Opaque => 0,
        }
    }
}

/// A type, with the strides that place it in memory.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    #[serde(rename = "type")]
    pub element: ElementType,
    /// A vector's length, or a matrix's rows.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub components: u32,
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub columns: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub matrix_stride: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub row_major: bool,
    /// Array lengths, outermost first; 0 for an open length.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lengths: Vec<u32>,
    /// The places in `lengths` of those that a specialisation constant sets, and that are given at their defaults.
    #[serde(default, skip_serializing_if = "is_default")]
    pub specialised: Vec<usize>,
    /// Bytes between the elements of the outermost array.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stride: u32,
    /// The same for the arrays inside it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub inner_strides: Vec<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub members: Vec<Member>,
}

impl Layout {
    pub fn scalar(element: ElementType) -> Self {
        Self {
            element,
            components: 1,
            columns: 1,
            matrix_stride: 0,
            row_major: false,
            lengths: Vec::new(),
            specialised: Vec::new(),
            stride: 0,
            inner_strides: Vec::new(),
            members: Vec::new(),
        }
    }

    /// Whether the host chooses the length of the array at `level`, by a buffer's size or by a specialisation constant.
    pub fn is_open_at(&self, level: usize) -> bool {
        self.lengths.get(level) == Some(&0) || self.specialised.contains(&level)
    }

    /// Bytes from the start to the end of the value, under its explicit offsets and strides.
    pub fn size(&self) -> u32 {
        match (self.lengths.first(), self.element) {
            (Some(length), _) => length.saturating_mul(self.stride),
            (None, ElementType::Struct) => {
                let ends = self
                    .members
                    .iter()
                    .map(|member| member.offset.saturating_add(member.layout.size()));
                ends.max().unwrap_or(0)
            }
            (None, _) if self.columns > 1 => self.matrix_stride.saturating_mul(if self.row_major {
                self.components
            } else {
                self.columns
            }),
            (None, element) => element.size().saturating_mul(self.components),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub name: String,
    pub offset: u32,
    #[serde(flatten)]
    pub layout: Layout,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpecConstant {
    pub id: u32,
    pub name: String,
    #[serde(rename = "type")]
    pub element: ElementType,
    /// A number or a boolean; a float that is not finite is "inf", "-inf" or "nan".
    pub default: serde_json::Value,
}

spelt! {
    MatrixRole { A = "a", B = "b", Accumulator = "accumulator" }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CooperativeMatrix {
    pub role: MatrixRole,
    #[serde(rename = "type")]
    pub element: ElementType,
    pub rows: u32,
    pub columns: u32,
    /// A SPIR-V `Scope`: 3 for a subgroup, 2 for a work group.
    pub scope: u32,
}

/// What clspv says of a module. It is part of an interface, and each of its kernels has one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct OpenCl {
    /// In the module's order.
    pub kernels: Vec<Kernel>,
    /// The ids of the constants that the host sets: "local_size_x", "global_offset_y", "work_dim".
    #[serde(skip_serializing_if = "is_default")]
    pub spec_ids: BTreeMap<String, u32>,
    /// The push constants that the host sets for every kernel: "global_size", "region_offset".
    #[serde(skip_serializing_if = "is_default")]
    pub host_values: BTreeMap<String, Place>,
    #[serde(skip_serializing_if = "is_default")]
    pub literal_samplers: Vec<LiteralSampler>,
    #[serde(skip_serializing_if = "is_default")]
    pub data: Vec<ProgramData>,
    #[serde(skip_serializing_if = "is_default")]
    pub relocations: Vec<Relocation>,
    #[serde(skip_serializing_if = "is_default")]
    pub printf: Option<Printf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kernel {
    pub name: String,
    /// By ordinal. clspv leaves out some that the kernel does not use.
    pub arguments: Vec<Argument>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub required_local_size: Option<[u32; 3]>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub attributes: String,
    /// The module as this kernel sees it: only its own resources, named and typed as its arguments are.
    pub interface: Interface,
}
