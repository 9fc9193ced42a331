//! What expansion hands to compilation: one template's variants, with only the headers that they include.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Fit;
use crate::compile::{self, External, Finish, Program};
use crate::diagnostic::{Diagnostic, Location};
use crate::digest::Digest;
use crate::manifest::{self, Metadata, Options, SourceDigest};
use crate::source::{Language, SourceFile};
use crate::spirv::Module;
use crate::target::Stage;
use crate::template::Expansion;

#[derive(Serialize, Deserialize)]
pub struct Unit {
    /// The template's file, as it was declared.
    pub path: PathBuf,
    pub template: manifest::Template,
    pub language: Language,
    /// What the file's name says.
    pub stage: Option<Stage>,
    pub prebuilt: Option<Module>,
    /// The variants' own texts and their headers.
    pub texts: Vec<Linked>,
    pub variants: Vec<Variant>,
    pub preludes: Vec<SourceDigest>,
    pub fit: Option<Arc<Fit>>,
}

/// An expanded file.
#[derive(Serialize, Deserialize)]
pub struct Text {
    pub source: SourceDigest,
    pub origin: Arc<SourceFile>,
    pub expansion: Expansion,
}

#[derive(Serialize, Deserialize)]
pub struct Linked {
    pub text: Arc<Text>,
    /// For each of the text's includes, its place in [`Unit::texts`]. An include that means no file is an
    /// error only if the compiler reaches it.
    pub includes: Vec<Result<usize, Diagnostic>>,
}

#[derive(Serialize, Deserialize)]
pub struct Variant {
    pub name: String,
    pub family: String,
    /// The name with the parameters, for messages.
    pub label: String,
    pub parameters: BTreeMap<String, serde_json::Value>,
    /// Its place in [`Unit::texts`].
    pub text: usize,
    pub compiler: Option<(External, Vec<String>)>,
    pub entry_point: String,
    pub finish: Finish,
    pub metadata: Metadata,
    pub subgroup_size: Option<u32>,
    pub options: Options,
}

impl Variant {
    /// The external programs that it uses, given whether its module is too new for the built-in ones.
    pub fn tools(&self, too_new: bool) -> impl Iterator<Item = &External> {
        let compiler = self.compiler.iter().map(|(compiler, _)| compiler);
        compiler.chain(self.finish.declared.iter().filter(move |_| too_new || self.finish.foreign))
    }
}

impl Text {
    /// The line of the user's file that made line `line` of the expanded text.
    pub fn location(&self, line: u32) -> Location {
        self.origin.line(self.expansion.template_line(line))
    }
}

/// A variant with the texts that it reaches, its own first.
pub struct Closure<'a> {
    pub unit: &'a Unit,
    pub variant: &'a Variant,
    order: Vec<usize>,
}

impl<'a> Closure<'a> {
    pub fn new(unit: &'a Unit, variant: &'a Variant) -> Self {
        let (mut order, mut next) = (vec![variant.text], 0);
        while let Some(&index) = order.get(next) {
            for &included in unit.texts[index].includes.iter().flatten() {
                if !order.contains(&included) {
                    order.push(included);
                }
            }
            next += 1;
        }
        Self { unit, variant, order }
    }

    pub fn texts(&self) -> impl Iterator<Item = &'a Linked> + Clone + use<'a, '_> {
        self.order.iter().map(|&index| &self.unit.texts[index])
    }

    pub fn program(&self) -> Program<'a> {
        let mut files: Vec<compile::File> = Vec::new();
        for Linked { text, includes } in self.texts() {
            // Two folders may each hold a header of one name.
            let taken = files.iter().any(|file| file.name == text.source.name);
            let name = if taken {
                format!("{}-{}", files.len(), text.source.name)
            } else {
                text.source.name.clone()
            };
            let places = includes
                .iter()
                .map(|link| self.order.iter().position(|index| Some(index) == link.as_ref().ok()));
            let includes = text.expansion.scan.includes.iter().cloned().zip(places).collect();
            files.push(compile::File { name, text: Cow::Borrowed(&text.expansion.text), includes });
        }
        let by_pragma = self.unit.language == Language::Glsl
            && self.texts().any(|linked| linked.text.expansion.scan.names_stage);
        Program {
            language: self.unit.language,
            stage: self
                .unit
                .stage
                .filter(|&stage| stage != Stage::Compute)
                .or((!by_pragma).then_some(Stage::Compute)),
            target: self.variant.finish.target,
            debug: self.variant.finish.debug,
            files,
            prebuilt: self.unit.prebuilt.as_ref().map(Cow::Borrowed),
            compiler: self.variant.compiler.clone(),
            entry_point: self.variant.entry_point.clone(),
        }
    }

    /// Covers all of `program` that can reach the translated module. Comments cannot, unless debug
    /// information keeps the text or the code reads its line numbers.
    pub fn translation_key(&self, program: &Program) -> Digest {
        let Program { language, stage, target, debug, files, prebuilt, compiler, entry_point } = program;
        let scans = self.texts().map(|linked| &linked.text.expansion.scan);
        let exact = *debug
            || *language != Language::Glsl
            || compiler.is_some()
            || scans.clone().any(|scan| scan.reads_line_numbers);
        let texts = scans.map(|scan| if exact { scan.exact } else { scan.code });
        let files: Vec<_> =
            files.iter().zip(texts).map(|(file, text)| (&file.name, &file.includes, text)).collect();
        let compiler =
            compiler.as_ref().map(|(external, arguments)| (external.kind, external.digest, arguments));
        Digest::of_value(&(
            "translate",
            language,
            stage,
            target,
            debug,
            files,
            prebuilt,
            compiler,
            entry_point,
        ))
    }

    /// Covers all that can reach the finished module, given the digest of the translated one.
    pub fn finishing_key(&self, translated: Digest) -> Digest {
        let Finish { target, optimization, debug, strip_clspv_reflection, declared, foreign } =
            &self.variant.finish;
        let tools: Vec<_> = declared.iter().map(|tool| (tool.kind, tool.digest)).collect();
        Digest::of_value(&(
            "finish",
            translated,
            target,
            optimization,
            debug,
            strip_clspv_reflection,
            tools,
            foreign,
        ))
    }

    /// The template first, then the rest by name.
    pub fn sources(&self) -> Vec<SourceDigest> {
        let mut sources: Vec<SourceDigest> = self.texts().map(|linked| linked.text.source.clone()).collect();
        sources.extend(self.unit.preludes.iter().cloned());
        sources[1..].sort();
        sources
    }
}
