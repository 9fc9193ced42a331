//! A manifest with its modules, and the folder that holds them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde_bytes::ByteBuf;

use crate::cache::Cache;
use crate::diagnostic::{Diagnostic, Failure, Result};
use crate::digest::Digest;
use crate::manifest::{self, Manifest};
use crate::output::{Contents, Output, Reserved, real_path};

pub struct Build {
    pub manifest: Manifest,
    /// One for each of the manifest's variants.
    pub modules: Vec<Arc<ByteBuf>>,
}

impl Build {
    /// Reads built folders as one build.
    pub fn read(folders: &[impl AsRef<Path>]) -> Result<Self> {
        let empty = Manifest {
            format: manifest::FORMAT,
            toolchain: BTreeMap::new(),
            templates: Vec::new(),
            variants: Vec::new(),
            left_out: Vec::new(),
        };
        let mut build = Self {
            manifest: empty,
            modules: Vec::new(),
        };
        for folder in folders {
            let part = Manifest::read(folder.as_ref())?;
            for variant in &part.variants {
                build
                    .modules
                    .push(Arc::new(variant.read_module(folder.as_ref())?.into()));
            }
            build.manifest.toolchain.extend(part.toolchain);
            build.manifest.templates.extend(part.templates);
            build.manifest.variants.extend(part.variants);
            build.manifest.left_out.extend(part.left_out);
        }
        build.sorted()
    }

    pub(super) fn sorted(mut self) -> Result<Self> {
        let manifest = &mut self.manifest;
        let mut pairs: Vec<_> = manifest.variants.drain(..).zip(self.modules).collect();
        pairs.sort_by(|a, b| a.0.name.cmp(&b.0.name));
        (manifest.variants, self.modules) = pairs.into_iter().unzip();
        manifest.templates.sort_by(|a, b| a.name.cmp(&b.name));
        manifest.left_out.sort_by(|a, b| a.name.cmp(&b.name));
        let namesakes = manifest
            .variants
            .windows(2)
            .filter(|pair| pair[0].name == pair[1].name)
            .map(|pair| {
                Diagnostic::new(format!(
                    "two variants are named `{}`, of the templates {} and {}",
                    pair[0].name, pair[0].template, pair[1].template
                ))
            });
        let mut errors: Vec<Diagnostic> = namesakes.collect();
        let namesakes = manifest
            .templates
            .windows(2)
            .filter(|pair| pair[0].name == pair[1].name);
        errors
            .extend(namesakes.map(|pair| {
                Diagnostic::new(format!("two templates are named `{}`", pair[0].name))
            }));
        Failure::check(errors).map(|()| self)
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
