//! A variant together with its module.

use std::borrow::Cow;
use std::sync::Arc;

use super::builds::Stored;
use super::job::Enabled;
use crate::diagnostic::Diagnostic;
use crate::manifest::{Binding, OpenCl, Printf, Variant};
use crate::spirv::analysis::ResourceUsage;
use crate::spirv::binary::{Damage, Module, ParseError};
use crate::spirv::ir::Index;
use crate::spirv::needs;
use crate::spirv::passes::debug_printf;
use crate::spirv::reflect::{ReflectError, reflect};

#[derive(Clone)]
pub struct Subject {
    pub variant: Variant,
    pub module: Module,
    pub usage: Arc<ResourceUsage>,
    /// The buffer that the module's `debugPrintfEXT` calls have been made to write to.
    pub debug_printf: Option<Printf>,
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

impl Subject {
    pub fn load(variant: &Variant, stored: Stored) -> Result<Self, LoadError> {
        Self::of(variant.clone(), Module::from_bytes(&stored.read(variant)?)?)
    }

    pub fn of(variant: Variant, module: Module) -> Result<Self, LoadError> {
        Self {
            variant,
            usage: ResourceUsage::of(&module).into(),
            module,
            debug_printf: None,
        }
        .printing()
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
        }
    }
}
