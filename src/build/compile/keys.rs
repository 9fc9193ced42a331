//! What the compiler is given for a variant, and the keys under which the cache keeps the results.

use std::borrow::Cow;

use crate::build::expand::{ResolvedText, VariantSources};
use crate::build::source::Language;
use crate::build::toolchain::{CompilerInput, Finish, InputFile};
use crate::manifest::target::{DebugInfo, Stage};
use crate::support::digest::Digest;

impl<'a> VariantSources<'a> {
    pub fn compiler_input(&self) -> CompilerInput<'a> {
        let mut files: Vec<InputFile> = Vec::new();
        for ResolvedText { text, includes } in self.texts() {
            // Two folders may each hold a header of one name.
            let taken = files.iter().any(|file| file.name == text.source.name);
            let name = if taken {
                format!("{}-{}", files.len(), text.source.name)
            } else {
                text.source.name.clone()
            };
            let places = includes.iter().map(|resolution| {
                self.order
                    .iter()
                    .position(|index| Some(index) == resolution.as_ref().ok())
            });
            let includes = text
                .expansion
                .scan
                .includes
                .iter()
                .cloned()
                .zip(places)
                .collect();
            files.push(InputFile {
                name,
                text: Cow::Borrowed(&text.expansion.text),
                includes,
            });
        }
        let by_pragma = self.unit.language == Language::Glsl
            && self
                .texts()
                .any(|resolved| resolved.text.expansion.scan.names_stage);
        let own = &self.unit.texts[self.variant.text].text.expansion;
        let imports = self
            .texts()
            .any(|resolved| !resolved.text.expansion.scan.imports.is_empty());
        CompilerInput {
            language: self.unit.language,
            stage: self
                .variant
                .stage
                .filter(|&stage| stage != Stage::Compute)
                .or((!by_pragma).then_some(Stage::Compute)),
            target: self.variant.finish.target,
            debug: self.variant.finish.debug,
            files,
            prebuilt: self.unit.prebuilt.as_ref().map(Cow::Borrowed),
            compiler: self.variant.compiler.clone(),
            entry_point: self.variant.entry_point.clone(),
            macros: if imports {
                own.added_macros().map(str::to_owned).collect()
            } else {
                Vec::new()
            },
        }
    }

    /// Covers all of `input` that can reach the translated module. Comments cannot, unless debug
    /// information keeps the text or the code reads its line numbers. `None` if the compiler may read
    /// a file that we do not know of.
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
        let scans = self.texts().map(|resolved| &resolved.text.expansion.scan);
        let exact = *debug >= DebugInfo::Source
            || *language != Language::Glsl
            || compiler.is_some()
            || scans.clone().any(|scan| scan.reads_line_numbers);
        let texts = scans.map(|scan| if exact { scan.exact } else { scan.code });
        let files: Vec<_> = files
            .iter()
            .zip(texts)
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
