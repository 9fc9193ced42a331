//! What registry templates see. Unlike in the manifest, every field is always there.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::Value;
use tera::Context;

use super::RegistryOptions;
use super::identifiers::{Language, identifiers};
use super::kernels::{Kernel, kernels};
use super::programs::programs;
use super::resources::{Binding, Constant, bindings, constants};
use super::store::Store;
use crate::manifest::target::Stage;
use crate::manifest::{Manifest, Metadata, Registration, Variant};
use crate::support::diagnostic::{Diagnostic, Failure, Result};
use crate::support::digest::Digest;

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

/// One key of a `REGISTER_FOR` line.
#[derive(Serialize)]
struct Dispatch<'a> {
    operator: &'a str,
    key: &'a str,
    variant: usize,
}

pub fn shaders<'a>(manifest: &'a Manifest, store: &Store) -> Vec<Shader<'a>> {
    let names = identifiers(
        manifest
            .variants
            .iter()
            .map(|variant| variant.name.as_str()),
        Language::Any,
        &[],
    );
    let numbered = manifest.variants.iter().zip(names).zip(&store.module_of);
    numbered
        .map(|((variant, identifier), &module)| shader(variant, identifier, module))
        .collect()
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
        stage_bit: variant.stage.vulkan_bit(),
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

/// Sorted by operator and key. Only one variant can be found under each pair.
fn dispatches(manifest: &Manifest) -> Result<Vec<Dispatch<'_>>> {
    let mut claims = BTreeMap::<_, BTreeSet<usize>>::new();
    for (index, variant) in manifest.variants.iter().enumerate() {
        for Registration { operator, keys } in &variant.metadata.register_for {
            for key in keys {
                claims.entry((operator, key)).or_default().insert(index);
            }
        }
    }
    let (mut dispatches, mut errors) = (Vec::new(), Vec::new());
    for ((operator, key), variants) in claims {
        match Vec::from_iter(variants)[..] {
            [variant] => dispatches.push(Dispatch {
                operator,
                key,
                variant,
            }),
            ref several => {
                let names = several
                    .iter()
                    .map(|&index| manifest.variants[index].name.clone());
                let mut error = Diagnostic::new(format!(
                    "{} variants register for the operator `{operator}` under the key `{key}`",
                    several.len()
                ));
                error.variants.extend(names);
                errors.push(error.note("give each variant a `REGISTER_FOR` of its own, or none"));
            }
        }
    }
    Failure::check(errors).map(|()| dispatches)
}

pub fn shared(
    manifest: &Manifest,
    options: &RegistryOptions,
    store: &Store,
    shaders: &[Shader],
) -> Result<Context> {
    let mut context = Context::new();
    context.insert("name", &options.name);
    context.insert("symbol", &options.symbol_prefix());
    context.insert("storage", &options.storage);
    context.insert("toolchain", &manifest.toolchain);
    context.insert("templates", &manifest.templates);
    context.insert("variants", shaders);
    context.insert("programs", &programs(manifest));
    context.insert("modules", &store.modules);
    context.insert("dispatches", &dispatches(manifest)?);
    context.insert("frames", &store.frames);
    context.insert("blob_size", &store.blob.as_ref().map_or(0, Vec::len));
    context.insert(
        "digest",
        &Digest::of_value(
            &store
                .modules
                .iter()
                .map(|module| module.sha256)
                .collect::<Vec<_>>(),
        ),
    );
    Ok(context)
}
