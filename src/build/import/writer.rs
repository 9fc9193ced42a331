//! Writes entries as a person would: what most variants share is a default, and each lists only where it differs.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::command::Recipe;
use super::entries::Entry;
use crate::build::source::{Language, identifiers};
use crate::build::variants::{BUILT_IN, entry_keys};
use crate::manifest::target::Optimization;
use crate::support::yaml::pyyaml;

/// A longer item gets a line for each value.
const WIDTH: usize = 120;
const LARGE_ENTRY: usize = 64;
const NOTHING: &str = "null";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Setting,
    /// A macro that cannot be a parameter.
    Define,
    Parameter,
}

/// Each value is YAML.
type Values = BTreeMap<(Part, String), String>;

pub fn variant_file(entries: &[Entry]) -> String {
    let head = "# A parameter is a macro of its shader, and `null` leaves it undefined.\n";
    entries
        .iter()
        .fold(head.to_owned(), |text, one| text + "\n" + &entry(one))
}

/// Without quotes, if it is read back as the same text.
fn scalar(text: &str) -> String {
    let is_simple = text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_.+-/()".contains(c));
    let reads_back = pyyaml::resolve(text)
        .is_ok_and(|value| value.to_string() == text && !["True", "False"].contains(&text));
    if is_simple && reads_back {
        text.to_owned()
    } else {
        serde_json::Value::from(text).to_string()
    }
}

/// The same, but never a number.
fn name(text: &str) -> String {
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        serde_json::Value::from(text).to_string()
    } else {
        scalar(text)
    }
}

fn values(recipe: &Recipe) -> Values {
    let is_parameter = |head: &str| {
        identifiers(head).next() == Some(head)
            && !BUILT_IN.contains(&head)
            && !entry_keys().contains(&head)
    };
    let macros = recipe.macros.iter().map(|(head, value)| {
        (
            (
                if is_parameter(head) {
                    Part::Parameter
                } else {
                    Part::Define
                },
                head.clone(),
            ),
            scalar(value),
        )
    });
    let is_hlsl = recipe.language == Some(Language::Hlsl);
    let others = [
        (
            Part::Parameter,
            "OPTIMIZE",
            // The default is left to `-O`.
            (recipe.optimization != Optimization::Performance)
                .then(|| recipe.optimization.to_string()),
        ),
        (
            Part::Parameter,
            "VK_VERSION",
            Some(scalar(recipe.target.name().trim_start_matches("vulkan"))),
        ),
        (Part::Parameter, "COMPILER", is_hlsl.then(|| "glslc".into())),
        (
            Part::Parameter,
            "ENTRY_POINT",
            recipe
                .entry_point
                .as_deref()
                .filter(|_| is_hlsl)
                .map(scalar),
        ),
        (
            Part::Setting,
            "stage",
            recipe.stage.map(|stage| stage.to_string()),
        ),
        (
            Part::Setting,
            "debug_info",
            recipe.debug.then(|| "source".into()),
        ),
    ];
    macros
        .chain(
            others
                .into_iter()
                .filter_map(|(part, key, value)| Some(((part, key.into()), value?))),
        )
        .collect()
}

/// For each key, the value that most variants have.
fn defaults(variants: &[Values]) -> Values {
    let mut counts = BTreeMap::<_, BTreeMap<&str, usize>>::new();
    for (key, value) in variants.iter().flatten() {
        *counts.entry(key).or_default().entry(value).or_default() += 1;
    }
    let commonest = |(key, mut counts): (&(Part, String), BTreeMap<&str, usize>)| {
        let without = variants.len() - counts.values().sum::<usize>();
        counts.insert(NOTHING, without);
        let best = counts
            .into_iter()
            .min_by_key(|&(value, count)| (Reverse(count), value != NOTHING));
        (
            key.clone(),
            best.map_or(NOTHING, |(value, _)| value).to_owned(),
        )
    };
    counts.into_iter().map(commonest).collect()
}

/// Every variant carries every parameter, so in a large entry a macro that one variant has stays a macro.
fn keep_lone_macros(variants: &mut [Values]) {
    let mut holders = BTreeMap::<(Part, String), usize>::new();
    for key in variants.iter().flat_map(Values::keys) {
        *holders.entry(key.clone()).or_default() += 1;
    }
    let is_lone = |key: &(Part, String)| {
        key.0 == Part::Parameter && !BUILT_IN.contains(&key.1.as_str()) && holders[key] == 1
    };
    for own in variants {
        let lone = Vec::from_iter(own.extract_if(.., |key, _| is_lone(key)));
        own.extend(
            lone.into_iter()
                .map(|((_, name), value)| ((Part::Define, name), value)),
        );
    }
}

/// `key: value` for each, with the macros that are no parameters gathered under `defines`.
fn pairs<'a>(values: impl Iterator<Item = (&'a (Part, String), &'a str)>) -> Vec<String> {
    let (defines, others): (Vec<_>, Vec<_>) =
        values.partition(|((part, _), _)| *part == Part::Define);
    let [defines, mut pairs] = [defines, others].map(|values| {
        Vec::from_iter(
            values
                .iter()
                .map(|((_, key), value)| format!("{}: {value}", scalar(key))),
        )
    });
    pairs.extend((!defines.is_empty()).then(|| format!("defines: {{{}}}", defines.join(", "))));
    pairs
}

fn entry(entry: &Entry) -> String {
    if entry.variants.is_empty() {
        return format!(
            "{}: {{shader_variants: []}}  # No command compiles it.\n",
            name(&entry.key)
        );
    }
    let mut variants = Vec::from_iter(entry.variants.iter().map(|(_, recipe)| values(recipe)));
    if variants.len() >= LARGE_ENTRY {
        keep_lone_macros(&mut variants);
    }
    let defaults = defaults(&variants);
    let all = || defaults.iter().map(|(key, value)| (key, value.as_str()));
    let mut lines = Vec::from_iter(
        entry
            .language
            .map(|language| format!("language: {language}")),
    );
    lines.extend(pairs(all().filter(|((part, _), value)| {
        *part != Part::Parameter && *value != NOTHING
    })));
    if defaults
        .keys()
        .any(|(part, key)| *part == Part::Parameter && !BUILT_IN.contains(&key.as_str()))
    {
        lines.push("define_parameters: own".into());
    }
    lines.push("parameter_names_with_default_values:".into());
    lines.extend(
        pairs(all().filter(|((part, _), _)| *part == Part::Parameter))
            .iter()
            .map(|pair| format!("  {pair}")),
    );
    lines.push("shader_variants:".into());
    let usual = Vec::from_iter(
        all()
            .filter(|(_, value)| *value != NOTHING)
            .map(|(key, _)| key),
    );
    for ((variant, _), own) in entry.variants.iter().zip(&variants) {
        let keys = BTreeSet::from_iter(own.keys().chain(usual.iter().copied()));
        let values = keys
            .into_iter()
            .map(|key| (key, own.get(key).map_or(NOTHING, String::as_str)));
        let mut item = pairs(values.filter(|&(key, value)| defaults[key] != value));
        item.insert(0, format!("NAME: {}", name(variant)));
        let flow = format!("  - {{{}}}", item.join(", "));
        lines.push(if item.len() > 1 && flow.len() < WIDTH - 1 {
            flow
        } else {
            format!("  - {}", item.join("\n      "))
        });
    }
    lines
        .iter()
        .fold(format!("{}:\n", name(&entry.key)), |text, line| {
            format!("{text}  {line}\n")
        })
}
