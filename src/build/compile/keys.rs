//! The keys under which the cache keeps a variant's results.

use crate::build::expand::VariantSources;
use crate::build::toolchain::{CompilerInput, Finish};
use crate::support::digest::Digest;

impl VariantSources<'_> {
    /// Covers all of `input`. `None` if the compiler may read a file that we do not know of.
    pub fn translation_key(&self, input: &CompilerInput) -> Option<Digest> {
        let CompilerInput {
            language,
            stage,
            target,
            debug,
            files,
            prebuilt,
            compiler,
            entry_point,
            // They are in the text too.
            macros: _,
        } = input;
        let mut arguments = compiler.iter().flat_map(|(_, arguments)| arguments);
        if arguments.any(|argument| may_name_file(argument)) {
            return None;
        }
        let files: Vec<_> = files
            .iter()
            .zip(self.text_digests())
            .map(|(file, text)| (&file.name, &file.includes, text))
            .collect();
        let compiler = compiler
            .as_ref()
            .map(|(external, arguments)| (external.kind, external.digest, arguments));
        Some(Digest::of_value(&(
            "translate",
            language,
            stage,
            target,
            debug,
            files,
            prebuilt,
            compiler,
            entry_point,
        )))
    }

    /// Covers all that can reach the finished module, given the digest of the translated one.
    pub fn finishing_key(&self, translated: Digest) -> Digest {
        let Finish {
            target,
            optimization,
            debug,
            strip_clspv_reflection,
            declared,
            foreign,
            is_from_glslang,
        } = &self.variant.finish;
        let tools: Vec<_> = declared
            .iter()
            .map(|tool| (tool.kind, tool.digest))
            .collect();
        Digest::of_value(&(
            "finish",
            translated,
            target,
            optimization,
            debug,
            strip_clspv_reflection,
            tools,
            foreign,
            is_from_glslang,
        ))
    }
}

/// A compiler runs in a folder with only the variant's files, so any other takes a path that leads out of it.
fn may_name_file(argument: &str) -> bool {
    argument.contains(['/', '\\']) && !argument.starts_with("-D")
}

/// Covers all that can reach the module of a shader that [`CompilerInput::with_code`] made.
pub fn code_key(input: &CompilerInput) -> Digest {
    let code = Digest::of(input.files[0].text.as_bytes());
    Digest::of_value(&("code", input.stage, input.target, input.debug, code))
}
