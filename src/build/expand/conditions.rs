//! Finds preprocessor conditions that a template's values turn into something that they do not mean.
//!
//! To `#if`, a word that is no macro is 0. So `#if True` is false, and `#if half == float` is true.

use std::collections::HashSet;

use rustc_hash::FxHashMap;

use super::unit::{Text, Unit, VariantSources};
use crate::build::preprocess::{Condition, Place, Preprocessor};
use crate::build::source::{Language, identifiers};
use crate::support::diagnostic::Diagnostic;
use crate::support::digest::Digest;

#[derive(Default)]
pub struct Misread {
    pub errors: Vec<Diagnostic>,
    /// Comparisons of macros that stand in the file as the compiler sees them. ExecuTorch has one, and must build.
    pub warnings: Vec<Diagnostic>,
}

pub fn misread(units: &[Unit]) -> Misread {
    let mut found = Misread::default();
    let mut preprocessor = Preprocessor::default();
    let mut suspects = FxHashMap::<Digest, bool>::default();
    for unit in units
        .iter()
        .filter(|unit| unit.language != Language::Assembly)
    {
        for variant in &unit.variants {
            let sources = VariantSources::new(unit, variant);
            let texts = Vec::from_iter(sources.texts().map(|resolved| &*resolved.text));
            let is_suspect = |text: &&Text| {
                *suspects
                    .entry(text.expansion.scan.exact)
                    .or_insert_with(|| may_mislead(text))
            };
            if !texts.iter().any(is_suspect) {
                continue;
            }
            let input = Some(sources.compiler_input()).filter(|_| unit.language == Language::Glsl);
            let reached = input.and_then(|input| {
                preprocessor
                    .conditions(&input, &sources.text_digests())
                    .ok()
            });
            for Condition { place, expression } in
                reached.unwrap_or_else(|| in_every_branch(&texts))
            {
                let text = texts[place.file];
                let conditions = &text.expansion.scan.conditions;
                let Some((line, written)) =
                    conditions.iter().rfind(|(line, _)| *line <= place.line)
                else {
                    continue;
                };
                let placed =
                    |report: Diagnostic| report.at(text.location(*line)).in_variant(&variant.label);
                let is_templated = || !text.location(*line).text.contains(written.as_str());
                if let Some(error) = true_word(&expression, unit.language) {
                    found.errors.push(placed(error));
                    continue;
                }
                // Two plain words may be macros that only another build defines.
                let is_meant = |pair: &(&str, &str)| {
                    compared_words(written).any(|plain| plain == *pair) && !is_templated()
                };
                if let Some((a, b)) = compared_words(&expression).find(|pair| !is_meant(pair)) {
                    let report = Diagnostic::new(format!(
                        "the preprocessor finds `{a}` and `{b}` equal, since it takes a word that is no macro for 0"
                    ));
                    let list = if is_templated() {
                        &mut found.errors
                    } else {
                        &mut found.warnings
                    };
                    list.push(placed(report.note("compare them with `$if`")));
                }
            }
        }
    }
    found
}

/// A quick test that most texts fail.
fn may_mislead(text: &Text) -> bool {
    let scan = &text.expansion.scan;
    let is_true = |word: &str| matches!(word, "True" | "true");
    scan.macros.iter().any(|(_, value)| is_true(value))
        || scan.conditions.iter().any(|(_, condition)| {
            identifiers(condition).any(is_true) || compared_words(condition).next().is_some()
        })
}

/// For text that the preprocessor cannot follow, such as another language's. Only a macro whose every definition is
/// the same word is expanded.
fn in_every_branch(texts: &[&Text]) -> Vec<Condition> {
    let mut values = FxHashMap::default();
    for (name, value) in texts.iter().flat_map(|text| &text.expansion.scan.macros) {
        let known = values.entry(name.as_str()).or_insert(value.as_str());
        if *known != value {
            *known = "";
        }
    }
    let expanded = |condition: &str| {
        let mut expression = String::new();
        let mut rest = condition;
        let mut previous = "";
        for word in identifiers(condition) {
            let (before, after) = rest.split_once(word).unwrap_or_default();
            let mut value = word;
            let mut seen = HashSet::new();
            while let Some(next) = values.get(value).filter(|_| seen.insert(value)) {
                value = next;
            }
            let is_predefined = ["GL_", "__", "VULKAN"]
                .iter()
                .any(|start| value.starts_with(start));
            let is_unknown = value.is_empty() || is_predefined || previous == "defined";
            expression.extend([before, if is_unknown { "?" } else { value }]);
            rest = after;
            previous = word;
        }
        expression + rest
    };
    let mut all = Vec::new();
    for (file, text) in texts.iter().enumerate() {
        all.extend(
            text.expansion
                .scan
                .conditions
                .iter()
                .map(|(line, condition)| Condition {
                    place: Place { file, line: *line },
                    expression: expanded(condition),
                }),
        );
    }
    all
}

fn true_word(expression: &str, language: Language) -> Option<Diagnostic> {
    let is_true = |word: &&str| *word == "True" || (*word == "true" && language == Language::Glsl);
    let word = identifiers(expression).find(is_true)?;
    let error = Diagnostic::new(format!(
        "`#if {word}` is false, since the preprocessor takes a word that is no macro for 0"
    ));
    Some(error.note("test the parameter with `$if`, or write it as a number with `${int(...)}`"))
}

/// Each pair of different words that are the two sides of an `==` or a `!=`.
fn compared_words(expression: &str) -> impl Iterator<Item = (&str, &str)> {
    expression.split(['&', '|']).filter_map(|part| {
        let (left, right) = part.split_once("==").or_else(|| part.split_once("!="))?;
        let [left, right] = [left, right].map(|side| side.trim_matches(['(', ')', '!', ' ', '\t']));
        let is_word = |side: &str| identifiers(side).next() == Some(side);
        (left != right && is_word(left) && is_word(right)).then_some((left, right))
    })
}
