//! What expansion hands to compilation: one template's variants, with only the headers that they include.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Fit;
use crate::build::source::{Language, identifiers, without_comments};
use crate::build::template::Expansion;
use crate::build::toolchain::{External, Finish};
use crate::build::variants::label;
use crate::manifest::target::Stage;
use crate::manifest::{self, Metadata, Options, SourceDigest};
use crate::spirv::binary::Module;
use crate::support::diagnostic::{Diagnostic, Location};
use crate::support::source_file::SourceFile;

#[derive(Serialize, Deserialize)]
pub struct Unit {
    /// The template's file, as it was declared.
    pub path: PathBuf,
    pub template: manifest::Template,
    pub language: Language,
    pub prebuilt: Option<Module>,
    /// The variants' own texts and their headers.
    pub texts: Vec<ResolvedText>,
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

/// A text whose includes have been looked for.
#[derive(Serialize, Deserialize)]
pub struct ResolvedText {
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
    /// What the entry, the text or the file's name says.
    pub stage: Option<Stage>,
    /// The sets of specialisation constants that ship.
    pub spec_sets: Option<Listed<BTreeMap<String, serde_json::Value>>>,
    /// The programs that it is a stage of.
    pub programs: Option<Listed<String>>,
    pub finish: Finish,
    pub metadata: Metadata,
    pub subgroup_size: Option<u32>,
    pub options: Options,
}

/// Some things that a variant file lists, and where it does.
#[derive(Clone, Serialize, Deserialize)]
pub struct Listed<T> {
    pub items: Vec<T>,
    pub place: Location,
}

impl Variant {
    /// The label with only the parameters among `names`, if there are any.
    pub fn label_with(&self, names: &[String]) -> String {
        let spelt = |value: &serde_json::Value| match value {
            serde_json::Value::String(text) => text.clone(),
            serde_json::Value::Bool(true) => "True".into(),
            serde_json::Value::Bool(false) => "False".into(),
            other => other.to_string(),
        };
        let named = self
            .parameters
            .iter()
            .filter(|(name, value)| names.contains(name) && !value.is_null());
        let pairs = Vec::from_iter(named.map(|(name, value)| (name, spelt(value))));
        if pairs.is_empty() {
            self.label.clone()
        } else {
            label(&self.name, pairs)
        }
    }

    /// The external programs that it uses, given whether the declared validator and optimiser served it.
    pub fn tools(&self, used_declared: bool) -> impl Iterator<Item = &External> {
        let compiler = self.compiler.iter().map(|(compiler, _)| compiler);
        compiler.chain(self.finish.declared.iter().filter(move |_| used_declared))
    }
}

impl Text {
    /// The line of the user's file that made line `line` of the expanded text.
    pub fn location(&self, line: u32) -> Location {
        self.origin.line(self.expansion.template_line(line))
    }
}

/// A variant with the texts that it reaches, its own first.
pub struct VariantSources<'a> {
    pub unit: &'a Unit,
    pub variant: &'a Variant,
    /// Places in [`Unit::texts`].
    pub order: Vec<usize>,
}

impl<'a> VariantSources<'a> {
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
        Self {
            unit,
            variant,
            order,
        }
    }

    pub fn texts(&self) -> impl Iterator<Item = &'a ResolvedText> + Clone + use<'a, '_> {
        self.order.iter().map(|&index| &self.unit.texts[index])
    }

    /// The first line of code that has the word `name`.
    pub fn first_mention(&self, name: &str) -> Option<Location> {
        self.texts().find_map(|resolved| {
            let code = without_comments(&resolved.text.expansion.text);
            let line = code
                .lines()
                .position(|line| identifiers(line).any(|word| word == name))?;
            Some(resolved.text.location(line as u32 + 1))
        })
    }

    /// The template first, then the rest by name.
    pub fn digests(&self) -> Vec<SourceDigest> {
        let mut sources: Vec<SourceDigest> = self
            .texts()
            .map(|resolved| resolved.text.source.clone())
            .collect();
        sources.extend(self.unit.preludes.iter().cloned());
        sources[1..].sort();
        sources
    }
}
