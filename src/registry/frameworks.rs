//! What PyTorch's and ExecuTorch's runtimes can take.

use super::Kind;
use crate::manifest::target::Stage;
use crate::manifest::{Manifest, Variant};
use crate::support::diagnostic::{Diagnostic, Failure, Result};

/// Fails on what the framework's `ShaderInfo` cannot say, or would get wrong.
pub fn check(manifest: &Manifest, framework: Kind) -> Result<()> {
    let about = |variant: &Variant, message: String| {
        Diagnostic::new(format!("{}: {message}", variant.template)).in_variant(&variant.name)
    };
    let mut errors = Vec::new();
    for variant in &manifest.variants {
        let metadata = &variant.metadata;
        if variant.stage != Stage::Compute {
            errors.push(about(
                variant,
                format!(
                    "the {framework} runtime runs compute shaders only, and this is a {} shader",
                    variant.stage
                ),
            ));
        }
        for key in metadata
            .register_for
            .iter()
            .flat_map(|registration| &registration.keys)
        {
            if !key.starts_with(|c: char| c.is_ascii_alphabetic())
                || !key
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            {
                errors.push(about(
                    variant,
                    format!("the REGISTER_FOR key `{key}` cannot name a DispatchKey"),
                ));
            }
        }
        for storage in [&metadata.weight_storage, &metadata.bias_storage]
            .into_iter()
            .flatten()
            .filter(|_| framework == Kind::PyTorch)
        {
            if !["TEXTURE_2D", "TEXTURE_3D", "BUFFER"].contains(&storage.as_str()) {
                errors.push(about(
                    variant,
                    format!("the storage `{storage}` is not TEXTURE_2D, TEXTURE_3D or BUFFER"),
                ));
            }
        }
        let mut numbered = (0..).zip(&variant.interface.bindings);
        if let Some((position, found)) =
            numbered.find(|(position, found)| (found.set, found.binding) != (0, *position))
        {
            let place = format!("set {}, binding {}", found.set, found.binding);
            let message = format!(
                "the {framework} runtime binds by position, so it would give binding {position} to `{}`, which is at {place}",
                found.name
            );
            errors.push(
                about(variant, message).note("number the bindings from 0 in set 0, with no gap"),
            );
        }
    }
    Failure::check(errors)
}
