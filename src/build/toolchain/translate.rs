//! Makes an unoptimised module with the compiler that the input asks for, and reads its interface.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::error::{Objection, TranslateError, TranslateFault};
use super::input::CompilerInput;
use super::{glsl, spirv_tools};
use crate::build::source::Language;
use crate::manifest::Interface;
use crate::spirv::binary::Module;
use crate::spirv::ir::Index;
use crate::spirv::passes::declare_missing;
use crate::spirv::reflect::reflect;

/// An unoptimised module, not yet validated.
#[derive(Serialize, Deserialize)]
pub struct Translated {
    pub module: Module,
    pub interface: Interface,
    pub warnings: Vec<TranslateError>,
}

#[derive(Default)]
pub struct Compiler {
    glsl: glsl::FrontEnd,
}

impl Compiler {
    /// `limit` is for external programs; the worker times the rest.
    pub fn translate(
        &mut self,
        input: &CompilerInput,
        limit: Duration,
    ) -> Result<Translated, TranslateError> {
        let (module, warnings) = match (&input.prebuilt, &input.compiler, input.language) {
            (Some(module), ..) => (module.clone().into_owned(), Vec::new()),
            (_, Some((compiler, arguments)), _) => compiler.compile(input, arguments, limit)?,
            (_, _, Language::Assembly) => (
                spirv_tools::assemble(&input.files[0].text, input.target)?,
                Vec::new(),
            ),
            _ => self.glsl.compile(input)?,
        };
        let module = declare_missing(module);
        let interface = reflect(&Index::new(&module)).map_err(Objection::of)?;
        if interface.entry_points.is_empty() {
            return Err(TranslateFault::NoEntryPoint.into());
        }
        Ok(Translated {
            module,
            interface,
            warnings,
        })
    }
}
