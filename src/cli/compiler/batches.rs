//! Makes the batches that Bazel and Nix run ahead of a test, each from some of a build's templates.

use std::sync::Arc;

use super::checking::Sources;
use crate::build::compile::Fragment;
use crate::build::expand::Unit;
use crate::build::link::link;
use crate::cli::runner::Batch;
use crate::judge::outline::{Excerpts, Outliner};
use crate::spirv::binary::Module;
use crate::support::digest::Digest;

pub fn for_tests(mut fragments: Vec<Fragment>) -> Option<Batch> {
    let mut memberships = Vec::new();
    for membership in fragments
        .iter_mut()
        .flat_map(|fragment| fragment.memberships.drain(..))
    {
        for program in membership.programs.items {
            memberships.push((program, membership.variant.clone()));
        }
    }
    let mut build = link(fragments).ok()?;
    build.manifest.left_out.clear();
    for variant in &mut build.manifest.variants {
        variant.forget_comments();
    }
    Some(Batch {
        manifest: build.manifest,
        modules: build.modules,
        excerpts: Excerpts::default(),
        memberships,
    })
}

/// `fragments` were compiled from `units` with their lines.
pub fn for_checks(units: &[Unit], fragments: Vec<Fragment>) -> Option<Batch> {
    let mut batch = for_tests(fragments)?;
    let sources = Sources::of(units, &batch.manifest);
    let outliner = Outliner::default();
    for (variant, module) in batch.manifest.variants.iter_mut().zip(&mut batch.modules) {
        let outline =
            outliner.outline(&Module::from_bytes(module).ok()?, &variant.name, &sources)?;
        let bytes = outline.module.to_bytes();
        variant.size = bytes.len();
        variant.sha256 = Digest::of(&bytes);
        *module = Arc::new(bytes.into());
        batch
            .excerpts
            .0
            .insert(variant.name.clone(), outline.excerpt);
    }
    Some(batch)
}
