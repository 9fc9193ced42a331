//! An entry as a list: what most variants share is a default, and each says only where it differs.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::values::{Key, Part, Values};
use super::yaml::{mapping, name, scalar, wrapped};

const LARGE_ENTRY: usize = 64;

/// For each key, the value that most variants have.
fn defaults(variants: &[Values]) -> BTreeMap<&Key, Option<&String>> {
    let commonest = |key| {
        let mut counts = BTreeMap::<Option<&String>, usize>::new();
        for own in variants {
            *counts.entry(own.get(key)).or_default() += 1;
        }
        let best = counts.into_iter().min_by_key(|&(_, count)| Reverse(count));
        (key, best.and_then(|(value, _)| value))
    };
    BTreeSet::from_iter(variants.iter().flat_map(Values::keys))
        .into_iter()
        .map(commonest)
        .collect()
}

/// Every variant carries every parameter, so in a large entry a macro that one variant has stays a macro.
fn keep_lone_macros(variants: &mut [Values]) {
    let mut holders = BTreeMap::<Key, usize>::new();
    for key in variants.iter().flat_map(Values::keys) {
        *holders.entry(key.clone()).or_default() += 1;
    }
    let is_lone = |key: &Key| key.0 == Part::Parameter && holders[key] == 1;
    for own in variants {
        let lone = Vec::from_iter(own.extract_if(.., |key, _| is_lone(key)));
        own.extend(
            lone.into_iter()
                .map(|((_, name), value)| ((Part::Define, name), value)),
        );
    }
}

/// `key: value` for each, with the macros that are no parameters gathered under `defines`.
fn pairs<'a>(values: impl Iterator<Item = (&'a Key, Option<&'a String>)>) -> Vec<String> {
    let mut pairs = Vec::new();
    let mut defines = Vec::new();
    for ((part, key), value) in values {
        let value = value.map_or("null".into(), |value| scalar(value));
        let list = if *part == Part::Define {
            &mut defines
        } else {
            &mut pairs
        };
        list.push(format!("{}: {value}", scalar(key)));
    }
    pairs.extend((!defines.is_empty()).then(|| format!("defines: {{{}}}", defines.join(", "))));
    pairs
}

pub fn entry(names: &[&str], mut variants: Vec<Values>) -> String {
    if variants.len() >= LARGE_ENTRY {
        keep_lone_macros(&mut variants);
    }
    let defaults = defaults(&variants);
    let all = || defaults.iter().map(|(&key, &value)| (key, value));
    let settings =
        pairs(all().filter(|((part, _), value)| !part.is_parameter() && value.is_some()));
    let mut text = String::from_iter(settings.iter().map(|pair| wrapped(2, pair)));
    if all().any(|((part, _), _)| *part == Part::Parameter) {
        text += "  define_parameters: own\n";
    }
    let parameters = pairs(all().filter(|((part, _), _)| part.is_parameter()));
    text += &mapping(2, "parameter_names_with_default_values", &parameters);
    if let [only] = names {
        return text + &format!("  shader_variants: [{{NAME: {}}}]\n", name(only));
    }
    text += "  shader_variants:\n";
    for (variant, own) in names.iter().zip(&variants) {
        let differing = all().filter(|&(key, usual)| own.get(key) != usual);
        let mut item = pairs(differing.map(|(key, _)| (key, own.get(key))));
        item.insert(0, format!("NAME: {}", name(variant)));
        text += &wrapped(4, &format!("- {{{}}}", item.join(", ")));
    }
    text
}
