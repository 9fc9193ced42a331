//! What the preprocessor and the compiler are given for a variant.

use std::borrow::Cow;

use super::unit::{ResolvedText, VariantSources};
use crate::build::source::Language;
use crate::build::toolchain::{CompilerInput, InputFile};
use crate::manifest::target::Stage;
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

    /// The digest of each text of [`Self::compiler_input`].
    pub fn text_digests(&self) -> Vec<Digest> {
        self.texts()
            .map(|resolved| resolved.text.expansion.scan.exact)
            .collect()
    }
}
