//! A manifest with its modules, and the folder that holds them.

use std::path::Path;
use std::sync::Arc;

use serde_bytes::ByteBuf;

use crate::build::output::Output;
use crate::manifest::{self, Manifest};
use crate::support::cache::Cache;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::Digest;
use crate::support::files::{Contents, Reserved, real_path};

pub struct Build {
    pub manifest: Manifest,
    /// One for each of the manifest's variants.
    pub modules: Vec<Arc<ByteBuf>>,
}

impl Build {
    pub fn read(folder: &Path) -> Result<Self> {
        let manifest = Manifest::read(folder)?;
        let modules = manifest
            .variants
            .iter()
            .map(|variant| Ok(Arc::new(variant.read_module(folder)?.into())));
        Ok(Self {
            modules: modules.collect::<Result<_>>()?,
            manifest,
        }
        .sorted())
    }

    pub(super) fn sorted(mut self) -> Self {
        let manifest = &mut self.manifest;
        let mut pairs: Vec<_> = manifest.variants.drain(..).zip(self.modules).collect();
        pairs.sort_by(|a, b| a.0.name.cmp(&b.0.name));
        (manifest.variants, self.modules) = pairs.into_iter().unzip();
        manifest.templates.sort_by(|a, b| a.name.cmp(&b.name));
        manifest.templates.dedup();
        manifest.programs.sort_by(|a, b| a.name.cmp(&b.name));
        manifest.left_out.sort_by(|a, b| a.name.cmp(&b.name));
        self
    }

    /// Writes `output`, which [`Self::output`] began. The cache keeps a list of the modules, to show that they
    /// are ours should the manifest be lost.
    pub fn write(
        &self,
        mut output: Output,
        folder: &Path,
        reserved: &Reserved,
        cache: &Cache,
    ) -> Result<(), Diagnostic> {
        let key = Digest::of_value(&("written", real_path(folder).as_os_str().as_encoded_bytes()));
        let modules: Vec<_> = self
            .manifest
            .variants
            .iter()
            .map(|variant| (variant.path.clone(), variant.sha256))
            .collect();
        output.remembered = cache.get(key).unwrap_or_default();
        let is_known = output.remembered == modules;
        output.write(folder, reserved)?;
        if !is_known {
            cache.put(key, &modules);
        }
        Ok(())
    }

    /// The manifest and the modules, laid out as a built folder.
    pub fn output(&self) -> Output<'_> {
        let mut output = Output::default();
        output.add(
            manifest::FILE_NAME,
            Contents::made_by(|sink| self.manifest.write_json(sink)),
        );
        for (variant, module) in self.manifest.variants.iter().zip(&self.modules) {
            output.add(&variant.path, Contents::of(module.as_slice()));
        }
        output
    }
}
