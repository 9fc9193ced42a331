//! What registry templates see. Unlike in the manifest, every field is always there.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::Value;
use tera::Context;

use super::Request;
use super::identifiers::{Language, identifiers};
use super::kernels::{Kernel, kernels};
use super::store::Store;
use crate::digest::Digest;
use crate::manifest::{DescriptorType, Interface, Manifest, Metadata, SpecConstant, Variant};
use crate::target::Stage;

#[derive(Serialize)]
pub struct Shader<'a> {
    pub name: &'a str,
    /// Unique, and legal in C, C++ and Rust.
    pub identifier: String,
    pub template: &'a str,
    pub family: &'a str,
    pub parameters: &'a BTreeMap<String, Value>,
    pub path: &'a str,
    pub size: usize,
    pub sha256: Digest,
    pub module: usize,
    pub entry_point: &'a str,
    pub stage: Stage,
    /// A `VkShaderStageFlagBits`.
    pub stage_bit: u32,
    pub local_size: [u32; 3],
    pub bindings: Vec<Binding<'a>>,
    pub push_constant_size: u32,
    pub spec_constants: Vec<Constant<'a>>,
    /// Of a module that clspv made.
    pub kernels: Vec<Kernel<'a>>,
    pub features: &'a BTreeSet<String>,
    pub device_extensions: &'a BTreeSet<String>,
    pub required_subgroup_size: u32,
    pub metadata: &'a Metadata,
    /// Zeroes when the shader gives none.
    pub tile_size: [u32; 3],
    pub weight_storage: &'a str,
    pub bias_storage: &'a str,
}

#[derive(Serialize)]
pub struct Binding<'a> {
    pub set: u32,
    pub binding: u32,
    pub name: &'a str,
    #[serde(rename = "type")]
    pub descriptor_type: DescriptorType,
    pub vulkan_name: String,
    pub vulkan_value: u32,
    pub count: u32,
}

#[derive(Serialize)]
pub struct Constant<'a> {
    #[serde(flatten)]
    pub reflected: &'a SpecConstant,
    /// Bytes, as `VkSpecializationMapEntry` wants.
    pub size: u32,
    /// The default's bytes, as a little-endian number.
    pub bits: u64,
}

/// One key of a `REGISTER_FOR` line.
#[derive(Serialize)]
struct Dispatch<'a> {
    operator: &'a str,
    key: &'a str,
    variant: usize,
}

pub fn shaders<'a>(manifest: &'a Manifest, store: &Store) -> Vec<Shader<'a>> {
    let names =
        identifiers(manifest.variants.iter().map(|variant| variant.name.as_str()), Language::Any, &[]);
    let numbered = manifest.variants.iter().zip(names).zip(&store.module_of);
    numbered.map(|((variant, identifier), &module)| shader(variant, identifier, module)).collect()
}

fn shader(variant: &Variant, identifier: String, module: usize) -> Shader<'_> {
    let (interface, metadata) = (&variant.interface, &variant.metadata);
    let entry = interface.entry_points.first();
    Shader {
        name: &variant.name,
        identifier,
        template: &variant.template,
        family: &variant.family,
        parameters: &variant.parameters,
        path: &variant.path,
        size: variant.size,
        sha256: variant.sha256,
        module,
        entry_point: entry.map_or("main", |entry| &entry.name),
        stage: variant.stage,
        stage_bit: stage_bit(variant.stage),
        local_size: entry.and_then(|entry| entry.local_size).unwrap_or_default(),
        bindings: bindings(interface),
        push_constant_size: interface.push_constant_size,
        spec_constants: constants(interface),
        kernels: kernels(interface),
        features: &variant.needs.features,
        device_extensions: &variant.needs.device_extensions,
        required_subgroup_size: variant.required_subgroup_size.unwrap_or(0),
        metadata,
        tile_size: metadata.tile_size.unwrap_or_default(),
        weight_storage: metadata.weight_storage.as_deref().unwrap_or_default(),
        bias_storage: metadata.bias_storage.as_deref().unwrap_or_default(),
    }
}

pub fn bindings(interface: &Interface) -> Vec<Binding<'_>> {
    let bindings = interface.bindings.iter().map(|found| {
        let (vulkan_name, vulkan_value) = found.descriptor_type.vulkan();
        Binding {
            set: found.set,
            binding: found.binding,
            name: &found.name,
            descriptor_type: found.descriptor_type,
            vulkan_name,
            vulkan_value,
            count: found.count,
        }
    });
    bindings.collect()
}

pub fn constants(interface: &Interface) -> Vec<Constant<'_>> {
    let constants = interface.spec_constants.iter().map(|reflected| Constant {
        reflected,
        size: reflected.element.size(),
        bits: default_bits(reflected),
    });
    constants.collect()
}

fn default_bits(constant: &SpecConstant) -> u64 {
    use crate::manifest::ElementType::*;
    let value = &constant.default;
    let float = value.as_f64().or_else(|| value.as_str()?.parse().ok()).unwrap_or_default();
    match constant.element {
        Float16 => half::f16::from_f64(float).to_bits().into(),
        Bfloat16 => half::bf16::from_f64(float).to_bits().into(),
        Float32 => (float as f32).to_bits().into(),
        Float64 => float.to_bits(),
        element => {
            let whole = value
                .as_u64()
                .or(value.as_i64().map(|signed| signed as u64))
                .or(value.as_bool().map(u64::from));
            whole.unwrap_or_default() & (u64::MAX >> (64 - 8 * element.size().max(1)))
        }
    }
}

fn stage_bit(stage: Stage) -> u32 {
    use Stage::*;
    let in_vulkan_order = [
        Vertex,
        TessellationControl,
        TessellationEvaluation,
        Geometry,
        Fragment,
        Compute,
        Task,
        Mesh,
        RayGeneration,
        AnyHit,
        ClosestHit,
        Miss,
        Intersection,
        Callable,
    ];
    in_vulkan_order.iter().position(|&other| other == stage).map_or(0, |position| 1 << position)
}

pub fn shared(manifest: &Manifest, request: &Request, store: &Store, shaders: &[Shader]) -> Context {
    // Of two variants for one operator and key, the first by name stands, as it does in both hosts' maps.
    let mut dispatches = BTreeMap::new();
    for (index, variant) in manifest.variants.iter().enumerate() {
        for registration in &variant.metadata.register_for {
            for key in &registration.keys {
                dispatches.entry((&registration.operator, key)).or_insert(Dispatch {
                    operator: &registration.operator,
                    key,
                    variant: index,
                });
            }
        }
    }
    let mut context = Context::new();
    context.insert("name", &request.name);
    context.insert("storage", &request.storage);
    context.insert("toolchain", &manifest.toolchain);
    context.insert("templates", &manifest.templates);
    context.insert("variants", shaders);
    context.insert("modules", &store.modules);
    context.insert("dispatches", &dispatches.into_values().collect::<Vec<_>>());
    context.insert("frames", &store.frames);
    context.insert("blob_size", &store.blob.as_ref().map_or(0, Vec::len));
    context.insert(
        "digest",
        &Digest::of_value(&store.modules.iter().map(|module| module.sha256).collect::<Vec<_>>()),
    );
    context
}
