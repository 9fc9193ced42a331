//! The builds of one run, as one list of variants.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_bytes::ByteBuf;

use crate::manifest::{Interface, Manifest, Program, Variant, joint_interface};
use crate::support::diagnostic::Diagnostic;

pub struct Builds(Vec<Built>);

struct Built {
    modules: Modules,
    manifest: Manifest,
    /// For each of the manifest's programs, its last stage under its name, with the resources and needs of all.
    programs: Vec<Variant>,
}

enum Modules {
    Folder(PathBuf),
    /// One for each variant.
    InMemory(Vec<Arc<ByteBuf>>),
}

/// Where one variant's module is.
#[derive(Clone, Copy)]
pub struct Stored<'a> {
    built: &'a Built,
    /// Its place in the manifest.
    index: usize,
    /// For a program, the names of the other stages.
    earlier: &'a [String],
}

impl<'a> Stored<'a> {
    pub fn read(self) -> Result<Cow<'a, [u8]>, Diagnostic> {
        match &self.built.modules {
            Modules::Folder(folder) => self.built.manifest.variants[self.index]
                .read_module(folder)
                .map(Cow::Owned),
            Modules::InMemory(all) => Ok(all[self.index].as_slice().into()),
        }
    }

    pub fn folder(self) -> Option<&'a Path> {
        match &self.built.modules {
            Modules::Folder(folder) => Some(folder),
            Modules::InMemory(_) => None,
        }
    }

    /// The stages that run before this one, if it stands for a program.
    pub fn earlier(self) -> impl Iterator<Item = (&'a Variant, Self)> {
        self.earlier
            .iter()
            .filter_map(move |name| Some(self.built.at(self.built.manifest.index_of(name)?)))
    }
}

impl Built {
    fn new(modules: Modules, manifest: Manifest) -> Self {
        let whole = |program: &Program| as_variant(&program.name, &manifest.stages_of(program));
        Self {
            modules,
            programs: manifest.programs.iter().filter_map(whole).collect(),
            manifest,
        }
    }

    fn at(&self, index: usize) -> (&Variant, Stored<'_>) {
        (
            &self.manifest.variants[index],
            Stored {
                built: self,
                index,
                earlier: &[],
            },
        )
    }

    fn programs(&self) -> impl Iterator<Item = (&Variant, Stored<'_>)> {
        self.programs
            .iter()
            .zip(&self.manifest.programs)
            .filter_map(|(variant, program)| {
                let (last, earlier) = program.variants.split_last()?;
                Some((
                    variant,
                    Stored {
                        built: self,
                        index: self.manifest.index_of(last)?,
                        earlier,
                    },
                ))
            })
    }

    fn variants(&self) -> impl Iterator<Item = (&Variant, Stored<'_>)> {
        (0..self.manifest.variants.len())
            .map(|index| self.at(index))
            .chain(self.programs())
    }
}

fn as_variant(name: &str, stages: &[&Variant]) -> Option<Variant> {
    let mut whole = Variant {
        name: name.to_owned(),
        ..(*stages.last()?).clone()
    };
    let joint = joint_interface(stages);
    whole.interface = Interface {
        bindings: joint.bindings,
        push_constants: joint.push_constants,
        push_constant_size: joint.push_constant_size,
        ..whole.interface
    };
    for set in &mut whole.spec_sets {
        set.descriptor_counts.clear();
        set.push_constant_size = joint.push_constant_size;
    }
    for stage in stages {
        whole.target_env = whole.target_env.max(stage.target_env);
        whole
            .needs
            .features
            .extend(stage.needs.features.iter().cloned());
        whole
            .needs
            .device_extensions
            .extend(stage.needs.device_extensions.iter().cloned());
        whole
            .needs
            .properties
            .extend(stage.needs.properties.iter().cloned());
    }
    Some(whole)
}

impl Builds {
    pub fn read(folders: &[PathBuf]) -> Result<Self, Diagnostic> {
        let built = |folder: &PathBuf| {
            Ok(Built::new(
                Modules::Folder(folder.clone()),
                Manifest::read(folder)?,
            ))
        };
        folders
            .iter()
            .map(built)
            .collect::<Result<_, _>>()
            .map(Self)
    }

    pub fn in_memory(manifest: Manifest, modules: Vec<Arc<ByteBuf>>) -> Self {
        Self(vec![Built::new(Modules::InMemory(modules), manifest)])
    }

    /// Each program counts as one more variant.
    pub fn variants(&self) -> impl Iterator<Item = (&Variant, Stored<'_>)> {
        self.0.iter().flat_map(Built::variants)
    }

    /// Of a build that has programs, only those.
    pub fn programs_or_else_variants(&self) -> impl Iterator<Item = (&Variant, Stored<'_>)> {
        self.0.iter().flat_map(|built| {
            let stages = if built.programs.is_empty() {
                0
            } else {
                built.manifest.variants.len()
            };
            built.variants().skip(stages)
        })
    }

    /// Every manifest and module that is a file.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let files = self.0.iter().filter_map(|built| match &built.modules {
            Modules::Folder(folder) => Some(built.manifest.files_in(folder)),
            Modules::InMemory(_) => None,
        });
        files.flatten()
    }

    pub fn are_several(&self) -> bool {
        self.0.len() > 1
    }

    pub fn find(&self, name: &str) -> Option<(&Variant, Stored<'_>)> {
        self.0
            .iter()
            .find_map(|built| match built.manifest.index_of(name) {
                Some(index) => Some(built.at(index)),
                None => built.programs().find(|(program, _)| program.name == name),
            })
    }

    /// The variants that a device profile kept out of the builds.
    pub fn left_out(&self) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .flat_map(|built| &built.manifest.left_out)
            .map(|variant| variant.name.as_str())
    }
}
