//! A variant together with its module.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use super::host;
use super::job::Enabled;
use super::rewrite::debug_printf;
use super::rewrite::usage::Usage;
use crate::manifest::{Binding, OpenCl, Printf, Variant};
use crate::spirv::{self, Index, Module, ParseError};

#[derive(Clone)]
pub struct Subject {
    pub variant: Variant,
    pub module: Module,
    pub usage: Arc<Usage>,
    /// The buffer that the module's `debugPrintfEXT` calls have been made to write to.
    pub debug_printf: Option<Printf>,
}

impl Subject {
    pub fn load(variant: &Variant, folder: &Path) -> Result<Self, String> {
        let bytes = variant.read_module(folder).map_err(|error| error.message)?;
        let module = Module::from_bytes(&bytes).map_err(|error| error.to_string())?;
        Self { variant: variant.clone(), usage: Usage::of(&module).into(), module, debug_printf: None }
            .printing()
            .map_err(|error| error.to_string())
    }

    /// The same with a buffer for its `debugPrintfEXT` calls, if it has any.
    fn printing(mut self) -> Result<Self, ParseError> {
        let Variant { interface, needs, target_env, .. } = &mut self.variant;
        let in_first_set = interface.bindings.iter().take_while(|binding| binding.set == 0).count();
        let slot =
            (0, interface.bindings[..in_first_set].last().map_or(0, |last| last.binding.saturating_add(1)));
        let Some((module, printf)) = debug_printf::instrument(&self.module, slot)? else { return Ok(self) };
        let index = Index::new(&module);
        let buffer = spirv::reflect(&index)?
            .bindings
            .into_iter()
            .find(|binding| (binding.set, binding.binding) == slot);
        interface.bindings.splice(
            in_first_set..in_first_set,
            buffer.map(|buffer| Binding { name: "__printf".into(), ..buffer }),
        );
        let more = spirv::needs(&index, *target_env);
        needs.features.extend(more.features);
        needs.device_extensions.extend(more.device_extensions);
        Ok(Self { usage: Usage::of(&module).into(), module, debug_printf: Some(printf), ..self })
    }

    /// The same as the entry point `name` sees it. Only clspv's kernels each have their own interface.
    pub fn for_entry(&self, name: &str) -> Cow<'_, Self> {
        let Some(program) = &self.variant.interface.opencl else { return Cow::Borrowed(self) };
        let Some(kernel) = program.kernels.iter().find(|kernel| kernel.name == name) else {
            return Cow::Borrowed(self);
        };
        let mut interface = kernel.interface.clone();
        interface.push_constants.retain(|member| !host::is_hosts(&member.name));
        interface.opencl = Some(OpenCl { kernels: vec![kernel.clone()], ..program.clone() });
        Cow::Owned(Self { variant: Variant { interface, ..self.variant.clone() }, ..self.clone() })
    }

    pub fn enabled(&self) -> Enabled {
        let needs = &self.variant.needs;
        Enabled { features: needs.features.clone(), extensions: needs.device_extensions.clone() }
    }
}
