//! Turns shader text into valid SPIR-V, in two halves that are cached apart: translate, then finish.

pub mod clspv;
mod external;
mod finish;
mod glsl;
mod glslang_version;
mod guards;
mod heap;
mod locate;
mod messages;
mod passes;
mod spirv_tools;

use std::borrow::Cow;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use self::external::{External, ExternalKind};
pub use self::finish::{DeclaredTools, Finish, Finished, MOST_TOOL_RUNS, Remarks, check, finish};
pub use self::locate::locate;
pub use self::spirv_tools::disassemble;
use crate::manifest::Interface;
use crate::source::Language;
use crate::spirv::{self, Index, Module};
use crate::target::{Stage, TargetEnv};

/// The versions of the built-in compiler. `Cargo.toml` pins shaderc, which holds SPIRV-Tools of the same number.
pub fn built_in_versions() -> [(&'static str, String); 2] {
    [("shaderc", "2025.3".into()), ("glslang", glslang_version::linked())]
}

/// One variant's source, with all that it may include.
#[derive(Clone, Serialize, Deserialize)]
pub struct Program<'a> {
    pub language: Language,
    /// `None` leaves it to `#pragma shader_stage`, and to compute without one.
    pub stage: Option<Stage>,
    pub target: TargetEnv,
    pub debug: bool,
    /// The shader first.
    pub files: Vec<File<'a>>,
    /// What stands in for the files when the source is SPIR-V already.
    pub prebuilt: Option<Cow<'a, Module>>,
    /// An external compiler, with the arguments that are particular to this variant.
    pub compiler: Option<(External, Vec<String>)>,
    pub entry_point: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct File<'a> {
    /// Unique within the program.
    pub name: String,
    pub text: Cow<'a, str>,
    /// What each `#include` says, and the file that it means if there is one.
    pub includes: Vec<(String, Option<usize>)>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Error {
    pub message: String,
    /// A file of the program, and a line of its text or 0.
    pub file: usize,
    pub line: u32,
    /// The token that the compiler quotes.
    pub token: String,
}

impl From<String> for Error {
    fn from(message: String) -> Self {
        Self { message, ..Self::default() }
    }
}

/// An unoptimised module, not yet validated.
#[derive(Serialize, Deserialize)]
pub struct Translated {
    pub module: Module,
    pub interface: Interface,
}

#[derive(Default)]
pub struct Compiler {
    glsl: glsl::FrontEnd,
}

impl Compiler {
    /// `limit` is for external programs; the parent process times the rest.
    pub fn translate(&mut self, program: &Program, limit: Duration) -> Result<Translated, Error> {
        let mut module = match (&program.prebuilt, &program.compiler, program.language) {
            (Some(module), ..) => module.clone().into_owned(),
            (_, Some((compiler, arguments)), _) => compiler.compile(program, arguments, limit)?,
            (_, _, Language::Assembly) => spirv_tools::assemble(&program.files[0].text, program.target)?,
            _ => self.glsl.compile(program)?,
        };
        spirv::declare_missing(&mut module);
        let interface = spirv::reflect(&Index::new(&module)).map_err(|error| error.to_string())?;
        if interface.entry_points.is_empty() {
            return Err("the module has no entry point".to_owned().into());
        }
        Ok(Translated { module, interface })
    }
}
