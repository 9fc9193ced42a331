//! Turns shader text into valid SPIR-V, in two halves that are cached apart: translate, then finish.

pub mod clspv;
mod external;
mod glsl;
mod heap;
mod locate;
mod messages;
mod spirv_tools;

use std::borrow::Cow;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use self::external::{External, ExternalKind};
pub use self::locate::locate;
use self::spirv_tools::BlockLayout;
pub use self::spirv_tools::disassemble;
use crate::manifest::{Fallback, Interface, Needs};
use crate::source::Language;
use crate::spirv::{self, Index, Module};
use crate::target::{Optimization, Stage, TargetEnv};

/// The versions of what the `shaderc` crate bundles; `Cargo.toml` pins that crate.
pub const BUNDLED: [(&str, &str); 2] = [("shaderc", "2025.3"), ("glslang", "15.3.0")];

/// How often one job can run external programs: the optimiser, and the validator for each layout of two modules.
pub const MOST_TOOL_RUNS: u32 = 1 + 2 * BlockLayout::ALL.len() as u32;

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

/// How to finish a module.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finish {
    pub target: TargetEnv,
    pub optimization: Optimization,
    pub debug: bool,
    /// For a device that takes no non-semantic instructions. The manifest keeps what they said.
    pub strip_clspv_reflection: bool,
    pub validator: Option<External>,
    pub optimizer: Option<External>,
}

/// A module that has passed validation.
#[derive(Clone, Serialize, Deserialize)]
pub struct Finished {
    pub module: Module,
    pub needs: Needs,
    pub fallback: Option<Fallback>,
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

/// Optimises and validates. Only the module that is kept is validated, so the usual case validates once.
pub fn finish(module: Module, how: &Finish, limit: Duration) -> Result<Finished, String> {
    let _heap = heap::FreshHeap::enter();
    let module = if how.strip_clspv_reflection { spirv::without_clspv_reflection(module) } else { module };
    let mut fallback = None;
    if how.optimization != Optimization::None {
        let passes = passes(how.optimization, how.debug);
        let optimized = match &how.optimizer {
            Some(optimizer) => optimizer.optimize(&module, how.target, &passes, limit)?,
            None => spirv_tools::optimize(&module, how.target, &passes),
        };
        let reason = match optimized {
            Ok(optimized) => match validate(&optimized, how, limit)? {
                Ok(needs) => return Ok(Finished { module: optimized, needs, fallback: None }),
                Err(cause) => format!("the optimiser made an invalid module: {cause}"),
            },
            Err(cause) => format!("the optimiser failed: {cause}"),
        };
        let reason = reason.lines().next().unwrap_or_default().to_owned();
        fallback = Some(Fallback { requested: how.optimization, reason });
    }
    let needs = validate(&module, how, limit)?
        .map_err(|cause| format!("the module is not valid for {}: {cause}", how.target))?;
    Ok(Finished { module, needs, fallback })
}

/// The outer error is a tool that broke; the inner one is its verdict.
/// Looser block layouts are tried in turn, and the first that fits becomes a need of the module.
fn validate(module: &Module, how: &Finish, limit: Duration) -> Result<Result<Needs, String>, String> {
    let mut verdict = String::new();
    for layout in BlockLayout::ALL {
        let result = match &how.validator {
            Some(validator) => validator.validate(module, how.target, layout, limit)?,
            None => spirv_tools::validate(module, how.target, layout),
        };
        match result {
            Ok(()) => {
                let mut needs = spirv::needs(&Index::new(module), how.target);
                layout
                    .feature()
                    .into_iter()
                    .for_each(|feature| spirv::add_feature(&mut needs, feature, how.target));
                return Ok(Ok(needs));
            }
            Err(cause) => verdict = cause,
        }
    }
    Ok(Err(verdict))
}

/// The needs of a module from anywhere, with the block layout that it takes; or why it is invalid.
pub fn check(module: &Module, target: TargetEnv) -> Result<Needs, String> {
    let how = Finish {
        target,
        optimization: Optimization::None,
        debug: false,
        strip_clspv_reflection: false,
        validator: None,
        optimizer: None,
    };
    validate(module, &how, Duration::ZERO)?
}

/// The optimiser's flags. `performance` and `size` are the lists that `glslc -O` and `-Os` run.
fn passes(level: Optimization, debug: bool) -> Vec<&'static str> {
    let list: &[&str] = match level {
        Optimization::None => &[],
        Optimization::Performance => &["-O"],
        Optimization::Size => &["-Os"],
        // No inlining: it is the dearest pass, and makes every later one dearer. Drivers inline anyway.
        Optimization::Fast => &[
            "--eliminate-dead-branches",
            "--ssa-rewrite",
            "--local-redundancy-elimination",
            "--eliminate-dead-code-aggressive",
            "--merge-blocks",
        ],
    };
    (!debug).then_some("--strip-debug").into_iter().chain(list.iter().copied()).collect()
}
