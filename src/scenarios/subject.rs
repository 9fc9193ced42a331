//! A variant together with its module.

use std::borrow::Cow;
use std::sync::Arc;

use super::builds::Stored;
use crate::dispatch::job::{Enabled, Partner};
use crate::manifest::target::{Optimization, Stage, TargetEnv};
use crate::manifest::{Binding, OpenCl, Printf, SpecConstant, SpecSet, Variant};
use crate::spirv::analysis::ResourceUsage;
use crate::spirv::binary::{Damage, Module, ParseError};
use crate::spirv::ir::Index;
use crate::spirv::needs;
use crate::spirv::passes::debug_printf;
use crate::spirv::reflect::{ReflectError, reflect};
use crate::spirv::specialised::specialise_interface;
use crate::support::diagnostic::Diagnostic;
use crate::support::digest::Digest;

#[derive(Clone)]
pub struct Subject {
    pub variant: Variant,
    pub module: Module,
    /// For a program, that of all its stages.
    pub usage: Arc<ResourceUsage>,
    /// The buffer that the module's `debugPrintfEXT` calls have been made to write to.
    pub debug_printf: Option<Printf>,
    /// The set of constants that it runs with. They are then the defaults of `variant`.
    pub spec_set: Option<SpecSet>,
    /// For a program, the stages before this one, each with its first set of constants.
    pub earlier: Vec<Subject>,
}

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("{}", .0.message)]
    File(#[from] Diagnostic),
    #[error(transparent)]
    Words(#[from] ParseError),
    #[error(transparent)]
    Interface(#[from] ReflectError),
    #[error(transparent)]
    Printf(#[from] Damage<debug_printf::Fault>),
}

/// Whether reflection gave this name to something that is no argument. The blocks of arguments stay in view.
pub fn is_runtimes(name: &str) -> bool {
    name.starts_with("__") && !name.starts_with("__arguments")
}

/// What a manifest would say of a module in a file of this name, which nothing has validated.
pub fn bare_variant(file: &str, module: &Module, bytes: &[u8]) -> Result<Variant, ReflectError> {
    let index = Index::new(module);
    let interface = reflect(&index)?;
    let target_env = TargetEnv::oldest_for(module.version());
    let name = file.strip_suffix(".spv").unwrap_or(file).to_owned();
    Ok(Variant {
        template: name.clone(),
        family: name.clone(),
        name,
        parameters: Default::default(),
        stage: interface
            .entry_points
            .first()
            .map_or(Stage::Compute, |entry| entry.stage),
        target_env,
        optimization: Optimization::None,
        fallback: None,
        validated: false,
        path: file.to_owned(),
        size: bytes.len(),
        sha256: Digest::of(bytes),
        interface,
        needs: needs::needs(&index, target_env),
        spec_sets: Vec::new(),
        shipped: None,
        required_subgroup_size: None,
        metadata: Default::default(),
        options: Default::default(),
        sources: Vec::new(),
    })
}

impl Subject {
    pub fn load(variant: &Variant, stored: Stored) -> Result<Self, LoadError> {
        let stage = |(variant, stored): (&Variant, Stored)| {
            let stage = Self::plain(variant.clone(), Module::from_bytes(&stored.read()?)?);
            Ok(stage.as_shipped().swap_remove(0).into_owned())
        };
        let earlier = stored
            .earlier()
            .map(stage)
            .collect::<Result<_, LoadError>>()?;
        let mut subject = Self {
            earlier,
            ..Self::of(variant.clone(), Module::from_bytes(&stored.read()?)?)?
        };
        for stage in &subject.earlier {
            subject.usage = subject.usage.with(&stage.usage).into();
        }
        Ok(subject)
    }

    pub fn of(variant: Variant, module: Module) -> Result<Self, LoadError> {
        Self::plain(variant, module).printing()
    }

    fn plain(variant: Variant, module: Module) -> Self {
        Self {
            variant,
            usage: ResourceUsage::of(&module).into(),
            module,
            debug_printf: None,
            spec_set: None,
            earlier: Vec::new(),
        }
    }

    /// Once for each set of constants that ships.
    pub fn as_shipped(&self) -> Vec<Cow<'_, Self>> {
        match self.variant.spec_sets.as_slice() {
            [] => vec![Cow::Borrowed(self)],
            sets => sets
                .iter()
                .map(|set| Cow::Owned(self.clone().with_set(set)))
                .collect(),
        }
    }

    pub fn with_set(mut self, set: &SpecSet) -> Self {
        let interface = &mut self.variant.interface;
        let constants = interface.take_constants(&set.values);
        specialise_interface(interface, &self.module, &constants);
        self.variant.spec_sets.clear();
        Self {
            spec_set: Some(set.clone()),
            ..self
        }
    }

    /// The same with a pipeline that asks for subgroups of this size.
    pub fn requiring(&self, subgroup_size: u32) -> Self {
        let mut subject = self.clone();
        subject.variant.required_subgroup_size = Some(subgroup_size);
        needs::add_feature(
            &mut subject.variant.needs,
            "subgroupSizeControl",
            subject.variant.target_env,
        );
        subject
    }

    /// What its pipeline is given. A set fixes every constant, so that no other value is tried.
    pub fn constants(&self) -> Vec<(u32, Vec<u8>)> {
        let all = self.variant.interface.spec_constants.iter();
        all.filter(|_| self.spec_set.is_some())
            .map(SpecConstant::default_entry)
            .collect()
    }

    /// For a program, the stage that it draws with.
    pub fn partner(&self) -> Option<Partner> {
        let first = self.earlier.first()?;
        Some(Partner {
            module: first.module.clone(),
            entry: first.variant.interface.entry_points.first()?.name.clone(),
            constants: first.constants(),
            is_real: true,
        })
    }

    /// Whether it makes sense to run the plan again with one invocation in each workgroup.
    pub fn can_run_alone(&self, local_size: [u32; 3]) -> bool {
        local_size != [1; 3] && self.variant.interface.cooperative_matrices.is_empty()
    }

    pub fn has_same_code(&self, other: &Self) -> bool {
        self.module == other.module && self.partner() == other.partner()
    }

    /// Itself, and the stages before it.
    pub fn stages(&self) -> impl Iterator<Item = &Self> {
        self.earlier.iter().chain([self])
    }

    /// The same with a buffer for its `debugPrintfEXT` calls, if it has any.
    fn printing(mut self) -> Result<Self, LoadError> {
        let Variant {
            interface,
            needs,
            target_env,
            ..
        } = &mut self.variant;
        let in_first_set = interface
            .bindings
            .iter()
            .take_while(|binding| binding.set == 0)
            .count();
        let slot = (
            0,
            interface.bindings[..in_first_set]
                .last()
                .map_or(0, |last| last.binding.saturating_add(1)),
        );
        let Some((module, printf)) = debug_printf::instrument(&self.module, slot)? else {
            return Ok(self);
        };
        let index = Index::new(&module);
        let buffer = reflect(&index)?
            .bindings
            .into_iter()
            .find(|binding| (binding.set, binding.binding) == slot);
        interface.bindings.splice(
            in_first_set..in_first_set,
            buffer.map(|buffer| Binding {
                name: "__printf".into(),
                ..buffer
            }),
        );
        let more = needs::needs(&index, *target_env);
        needs.features.extend(more.features);
        needs.device_extensions.extend(more.device_extensions);
        Ok(Self {
            usage: ResourceUsage::of(&module).into(),
            module,
            debug_printf: Some(printf),
            ..self
        })
    }

    /// The same as the entry point `name` sees it. Only clspv's kernels each have their own interface.
    pub fn for_entry(&self, name: &str) -> Cow<'_, Self> {
        let Some(program) = &self.variant.interface.opencl else {
            return Cow::Borrowed(self);
        };
        let Some(kernel) = program.kernels.iter().find(|kernel| kernel.name == name) else {
            return Cow::Borrowed(self);
        };
        let mut interface = kernel.interface.clone();
        interface
            .push_constants
            .retain(|member| !is_runtimes(&member.name));
        interface.opencl = Some(OpenCl {
            kernels: vec![kernel.clone()],
            ..program.clone()
        });
        Cow::Owned(Self {
            variant: Variant {
                interface,
                ..self.variant.clone()
            },
            ..self.clone()
        })
    }

    pub fn enabled(&self) -> Enabled {
        let needs = &self.variant.needs;
        Enabled {
            features: needs.features.clone(),
            extensions: needs.device_extensions.clone(),
            is_unguarded: false,
        }
    }
}
