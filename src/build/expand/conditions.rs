//! Finds preprocessor conditions that a template's values turn into something that they do not mean.
//!
//! To `#if`, a word that is no macro is 0. So `#if True` is false, and `#if half == float` is true.

use std::collections::{HashMap, HashSet};

use super::unit::{Text, Unit, VariantSources};
use crate::build::source::{Language, identifiers};
use crate::support::diagnostic::Diagnostic;

#[derive(Default)]
pub struct Misread {
    pub errors: Vec<Diagnostic>,
    /// Comparisons of macros that stand in the file as the compiler sees them. ExecuTorch has one, and must build.
    pub warnings: Vec<Diagnostic>,
}

pub fn misread(units: &[Unit]) -> Misread {
    let mut found = Misread::default();
    for unit in units
        .iter()
        .filter(|unit| unit.language != Language::Assembly)
    {
        for variant in &unit.variants {
            let sources = VariantSources::new(unit, variant);
            let texts = || sources.texts().map(|resolved| &*resolved.text);
            let macros = Macros::of(texts(), unit.language);
            for text in texts() {
                for (line, condition) in &text.expansion.scan.conditions {
                    let is_templated = || !text.location(*line).text.contains(condition.as_str());
                    let placed = |report: Diagnostic| {
                        report.at(text.location(*line)).in_variant(&variant.label)
                    };
                    if let Some(error) = macros.true_word(condition) {
                        found.errors.push(placed(error));
                    } else if let Some(report) = macros.compared_words(condition, is_templated) {
                        let list = if is_templated() {
                            &mut found.errors
                        } else {
                            &mut found.warnings
                        };
                        list.push(placed(report));
                    }
                }
            }
        }
    }
    found
}

/// Conditions are not evaluated, so a macro with two different definitions has no known value.
struct Macros<'a> {
    /// "" for a value that is not one known word.
    values: HashMap<&'a str, &'a str>,
    language: Language,
}

impl<'a> Macros<'a> {
    fn of(texts: impl Iterator<Item = &'a Text>, language: Language) -> Self {
        let mut values = HashMap::new();
        for (name, value) in texts.flat_map(|text| &text.expansion.scan.macros) {
            let known = values.entry(name.as_str()).or_insert(value.as_str());
            if *known != value {
                *known = "";
            }
        }
        Self { values, language }
    }

    /// The word that `name` comes to, if that is no macro.
    fn undefined<'w>(&self, mut name: &'w str) -> Option<&'w str>
    where
        'a: 'w,
    {
        let mut seen = HashSet::new();
        while let Some(value) = self.values.get(name).filter(|_| seen.insert(name)) {
            name = value;
        }
        let is_predefined = ["GL_", "__", "VULKAN"]
            .iter()
            .any(|start| name.starts_with(start));
        (identifiers(name).next() == Some(name) && !is_predefined).then_some(name)
    }

    fn true_word(&self, condition: &str) -> Option<Diagnostic> {
        let words: Vec<&str> = identifiers(condition).collect();
        let values = (0..words.len())
            .filter(|&at| at == 0 || words[at - 1] != "defined")
            .map(|at| words[at]);
        let is_true =
            |word: &&str| *word == "True" || (*word == "true" && self.language == Language::Glsl);
        let word = values
            .filter_map(|word| self.undefined(word))
            .find(is_true)?;
        let error = Diagnostic::new(format!(
            "`#if {word}` is false, since the preprocessor takes a word that is no macro for 0"
        ));
        Some(
            error.note("test the parameter with `$if`, or write it as a number with `${int(...)}`"),
        )
    }

    /// Two plain words may be macros that only another build defines, so one must come from a macro or a template.
    fn compared_words(
        &self,
        condition: &str,
        is_templated: impl Fn() -> bool,
    ) -> Option<Diagnostic> {
        condition.split(['&', '|']).find_map(|part| {
            let (left, right) = part.split_once("==").or_else(|| part.split_once("!="))?;
            let [left, right] = [left, right].map(|side| side.trim_matches(['(', ')', '!', ' ', '\t']));
            let (a, b) = (self.undefined(left)?, self.undefined(right)?);
            let report = Diagnostic::new(format!(
                "the preprocessor finds `{a}` and `{b}` equal, since it takes a word that is no macro for 0"
            ));
            (a != b && ((a, b) != (left, right) || is_templated()))
                .then(|| report.note("compare them with `$if`"))
        })
    }
}
