//! The third step: from fragments to one manifest with its modules.

mod build;
mod join;
mod programs;
mod require;

use std::collections::BTreeMap;

pub use self::build::Build;
pub use self::join::join;
use super::compile::Fragment;
use super::toolchain::built_in_versions;
use crate::manifest::{self, Manifest};
use crate::support::diagnostic::Result;

/// Several fragments may be parts of one template.
pub fn link(fragments: Vec<Fragment>) -> Result<Build> {
    let built_in = built_in_versions()
        .into_iter()
        .chain([("spvkiln", env!("CARGO_PKG_VERSION").into())]);
    let mut toolchain: BTreeMap<String, String> = built_in
        .map(|(name, version)| (name.into(), version))
        .collect();
    let (mut templates, mut variants, mut left_out) = (Vec::new(), Vec::new(), Vec::new());
    let mut memberships = Vec::new();
    for fragment in fragments {
        memberships.extend(fragment.memberships);
        toolchain.extend(fragment.tools);
        templates.push(fragment.template);
        variants.extend(fragment.variants);
        left_out.extend(fragment.left_out);
    }
    let (variants, modules) = variants.into_iter().unzip();
    let mut build = Build {
        manifest: Manifest {
            format: manifest::FORMAT,
            toolchain,
            templates,
            variants,
            programs: Vec::new(),
            left_out,
        },
        modules,
    }
    .sorted();
    programs::add(&mut build.manifest, &memberships)?;
    Ok(build)
}
