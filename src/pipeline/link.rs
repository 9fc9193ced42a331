//! The third step: from fragments to one manifest with its modules.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde_bytes::ByteBuf;

use super::{Cache, Fragment, Output};
use crate::compile::built_in_versions;
use crate::diagnostic::{Diagnostic, Failure, Result, nearest};
use crate::digest::Digest;
use crate::files::{Contents, Reserved, real_path};
use crate::manifest::{self, Manifest};
use crate::source::SourceFile;

pub struct Build {
    pub manifest: Manifest,
    /// One for each of the manifest's variants.
    pub modules: Vec<Arc<ByteBuf>>,
}

pub fn link(fragments: Vec<Fragment>) -> Result<Build> {
    let built_in = built_in_versions().into_iter().chain([("spvkiln", env!("CARGO_PKG_VERSION").into())]);
    let mut toolchain: BTreeMap<String, String> =
        built_in.map(|(name, version)| (name.into(), version)).collect();
    let (mut templates, mut variants, mut left_out) = (Vec::new(), Vec::new(), Vec::new());
    for fragment in fragments {
        toolchain.extend(fragment.tools);
        templates.push(fragment.template);
        variants.extend(fragment.variants);
        left_out.extend(fragment.left_out);
    }
    let (variants, modules) = variants.into_iter().unzip();
    Build {
        manifest: Manifest { format: manifest::FORMAT, toolchain, templates, variants, left_out },
        modules,
    }
    .sorted()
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
        let mut build = Self { manifest: empty, modules: Vec::new() };
        for folder in folders {
            let part = Manifest::read(folder.as_ref())?;
            for variant in &part.variants {
                build.modules.push(Arc::new(variant.read_module(folder.as_ref())?.into()));
            }
            build.manifest.toolchain.extend(part.toolchain);
            build.manifest.templates.extend(part.templates);
            build.manifest.variants.extend(part.variants);
            build.manifest.left_out.extend(part.left_out);
        }
        build.sorted()
    }

    fn sorted(mut self) -> Result<Self> {
        let manifest = &mut self.manifest;
        let mut pairs: Vec<_> = manifest.variants.drain(..).zip(self.modules).collect();
        pairs.sort_by(|a, b| a.0.name.cmp(&b.0.name));
        (manifest.variants, self.modules) = pairs.into_iter().unzip();
        manifest.templates.sort_by(|a, b| a.name.cmp(&b.name));
        manifest.left_out.sort_by(|a, b| a.name.cmp(&b.name));
        let twins = manifest.variants.windows(2).filter(|pair| pair[0].name == pair[1].name).map(|pair| {
            Diagnostic::new(format!(
                "two variants are named `{}`, of the templates {} and {}",
                pair[0].name, pair[0].template, pair[1].template
            ))
        });
        let mut errors: Vec<Diagnostic> = twins.collect();
        let twins = manifest.templates.windows(2).filter(|pair| pair[0].name == pair[1].name);
        errors
            .extend(twins.map(|pair| Diagnostic::new(format!("two templates are named `{}`", pair[0].name))));
        Failure::check(errors).map(|()| self)
    }

    /// Fails unless every name in `file` (one a line; `#` starts a comment) is a variant.
    pub fn require(&self, file: &Path) -> Result<()> {
        let (file, manifest) = (SourceFile::read(file)?, &self.manifest);
        let mut errors = Vec::new();
        for (number, line) in (1..).zip(file.text.lines()) {
            let comment = line.match_indices('#').find(|(at, _)| line[..*at].ends_with(char::is_whitespace));
            let name = line[..comment.map_or(line.len(), |(at, _)| at)].trim();
            if name.is_empty() || name.starts_with('#') || manifest.find(name).is_some() {
                continue;
            }
            let error = Diagnostic::new(format!("the required variant `{name}` is not built"))
                .at(file.line(number).at_word(name));
            let names = manifest.variants.iter().map(|variant| variant.name.as_str());
            let mut near = nearest(name, names.clone());
            if near.is_empty() {
                // A missing type or storage is far by spelling, but its siblings share its start.
                let shared =
                    |other: &&str| name.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
                near = names.filter(|other| shared(other) >= 3).collect();
                near.sort_by_key(|other| std::cmp::Reverse(shared(other)));
            }
            errors.push(match manifest.left_out.iter().find(|left_out| left_out.name == name) {
                Some(left_out) => {
                    error.note(format!("it was left out because it needs {}", left_out.reasons.join(", ")))
                }
                None if near.is_empty() => error,
                None => error.note(format!("the nearest names: {}", near[..near.len().min(3)].join(", "))),
            });
        }
        Failure::check(errors)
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
        let modules: Vec<_> =
            self.manifest.variants.iter().map(|variant| (variant.path.clone(), variant.sha256)).collect();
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
        output.add(manifest::FILE_NAME, Contents::made_by(|sink| self.manifest.write_json(sink)));
        for (variant, module) in self.manifest.variants.iter().zip(&self.modules) {
            output.add(&variant.path, Contents::of(module.as_slice()));
        }
        output
    }
}
