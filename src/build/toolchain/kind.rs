//! The kinds of external program that a user can declare.

use crate::build::source::Language;
use crate::support::spelling::spelt;

spelt! {
    /// Whose command line a declared program has.
    ExternalKind { Glslc = "glslc", Dxc = "dxc", Slangc = "slangc", Clspv = "clspv", Validator = "spirv-val", Optimizer = "spirv-opt" }
}

impl ExternalKind {
    pub fn is_compiler(self) -> bool {
        !matches!(self, Self::Validator | Self::Optimizer)
    }

    /// The compilers that read `language`, the usual one first.
    pub fn reading(language: Language) -> &'static [Self] {
        match language {
            Language::Glsl => &[Self::Glslc],
            Language::Hlsl => &[Self::Dxc, Self::Glslc, Self::Slangc],
            Language::Slang => &[Self::Slangc],
            Language::OpenCl => &[Self::Clspv],
            Language::Assembly | Language::Binary => &[],
        }
    }
}
