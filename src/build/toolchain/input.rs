//! What a compiler is given.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::program::External;
use crate::build::source::Language;
use crate::manifest::target::{DebugInfo, Stage, TargetEnv};
use crate::spirv::binary::Module;

/// One variant's source, with all that it may include.
#[derive(Clone, Serialize, Deserialize)]
pub struct CompilerInput<'a> {
    pub language: Language,
    /// `None` leaves it to `#pragma shader_stage`, and to compute without one.
    pub stage: Option<Stage>,
    pub target: TargetEnv,
    pub debug: DebugInfo,
    /// The shader first.
    pub files: Vec<InputFile<'a>>,
    /// What stands in for the files when the source is SPIR-V already.
    pub prebuilt: Option<Cow<'a, Module>>,
    /// An external compiler, with the arguments that are particular to this variant.
    pub compiler: Option<(External, Vec<String>)>,
    pub entry_point: String,
    /// The `#define` lines that spvkiln added to a shader that imports modules, which do not see its text.
    pub macros: Vec<String>,
}

impl CompilerInput<'_> {
    /// Whether the built-in GLSL compiler takes it.
    pub fn is_for_glslang(&self) -> bool {
        self.language == Language::Glsl && self.compiler.is_none() && self.prebuilt.is_none()
    }

    /// The same shader with other code, which includes nothing.
    pub fn with_code(&self, code: String) -> CompilerInput<'static> {
        let file = InputFile {
            name: self.files[0].name.clone(),
            text: code.into(),
            includes: Vec::new(),
        };
        CompilerInput {
            language: self.language,
            stage: self.stage,
            target: self.target,
            debug: self.debug,
            files: vec![file],
            prebuilt: None,
            compiler: None,
            entry_point: self.entry_point.clone(),
            macros: Vec::new(),
        }
    }

    pub fn file_names(&self) -> Vec<&str> {
        self.files.iter().map(|file| file.name.as_str()).collect()
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct InputFile<'a> {
    /// Unique within the input.
    pub name: String,
    pub text: Cow<'a, str>,
    /// What each `#include` says, and the file that it means if there is one.
    pub includes: Vec<(String, Option<usize>)>,
}
