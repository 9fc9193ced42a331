//! The typed part of C++ and Rust registries: an enum for each axis, and for each template a function
//! from axis values to a variant.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::Value;

use super::identifiers::{Language, camel_identifiers, identifiers};
use crate::manifest::{Manifest, Variant};

/// Names that the registry's own code uses beside the generated ones.
const OWN_TYPES: [&str; 14] = [
    "Variant",
    "Shader",
    "Binding",
    "SpecConstant",
    "Option",
    "Some",
    "None",
    "Ok",
    "Err",
    "Vec",
    "Copy",
    "Clone",
    "Debug",
    "Default",
];
const OWN_FUNCTIONS: [&str; 8] = [
    "get",
    "find",
    "find_registered",
    "detail",
    "Variant",
    "ALL",
    "DIGEST",
    "Some",
];

#[derive(Serialize)]
pub struct Typed {
    /// An identifier for each variant.
    variants: Vec<String>,
    enums: Vec<Enum>,
    selectors: Vec<Selector>,
    /// The C++ namespace of the layouts. A selector of that name was there first.
    layouts: String,
}

#[derive(Serialize)]
struct Enum {
    identifier: String,
    values: Vec<String>,
}

#[derive(Serialize)]
struct Selector {
    identifier: String,
    /// An enum for each argument.
    arguments: Vec<usize>,
    /// Sorted by choices.
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    /// For each argument, a value of its enum.
    choices: Vec<usize>,
    variant: usize,
}

/// What an argument chooses. Templates share the enum of a parameter.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Argument<'a> {
    Parameter(&'a str),
    /// Among the items of one template's `shader_variants`.
    Family(&'a str),
}

impl Argument<'_> {
    /// The variant's value: a text that tells it from every other, and the text to name it by.
    fn value(&self, variant: &Variant) -> (String, String) {
        let value = match self {
            Self::Family(_) => return (variant.family.clone(), variant.family.clone()),
            Self::Parameter(name) => variant.parameters.get(*name).unwrap_or(&Value::Null),
        };
        let spelling = match value {
            Value::String(text) => text.clone(),
            Value::Null => "none".into(),
            other => other.to_string(),
        };
        (value.to_string(), spelling)
    }
}

impl Typed {
    pub fn new(manifest: &Manifest, language: Language) -> Self {
        // One that was left out has no place in the manifest. It keeps its enumerators, and has no row.
        let mut members: BTreeMap<&str, Vec<(Option<usize>, &Variant)>> = BTreeMap::new();
        for variant in manifest.declared_variants() {
            members
                .entry(&variant.template)
                .or_default()
                .push((manifest.index_of(&variant.name), variant));
        }
        let templates: Vec<_> = members
            .iter()
            .map(|(&name, variants)| (name, arguments(manifest, name, variants), variants))
            .collect();

        let mut values: BTreeMap<&Argument, BTreeMap<String, String>> = BTreeMap::new();
        for (_, arguments, variants) in &templates {
            for argument in arguments {
                values
                    .entry(argument)
                    .or_default()
                    .extend(variants.iter().map(|(_, variant)| argument.value(variant)));
            }
        }
        let enum_names = values.keys().map(|argument| match argument {
            Argument::Parameter(name) => (format!("parameter {name}"), name.to_string()),
            Argument::Family(template) => {
                (format!("family {template}"), format!("{template} family"))
            }
        });
        let enum_names = camel_identifiers(enum_names.collect(), language, &OWN_TYPES);
        let taken: Vec<&str> = OWN_FUNCTIONS
            .into_iter()
            .chain(enum_names.iter().map(String::as_str))
            .chain(["None"])
            .collect();
        let function_names = identifiers(members.keys().copied(), language, &taken);

        let mut layouts = "layouts".to_owned();
        while function_names.contains(&layouts) {
            layouts.push('_');
        }

        let keys: BTreeMap<&Argument, (usize, Vec<&String>)> = values
            .iter()
            .enumerate()
            .map(|(index, (&argument, values))| (argument, (index, values.keys().collect())))
            .collect();
        let selectors =
            templates
                .iter()
                .zip(function_names)
                .map(|((_, arguments, variants), identifier)| {
                    let choice = |argument, variant| {
                        keys[argument]
                            .1
                            .binary_search(&&Argument::value(argument, variant).0)
                            .unwrap_or_default()
                    };
                    let row = |&(index, variant): &(Option<usize>, _)| {
                        Some(Row {
                            choices: arguments
                                .iter()
                                .map(|argument| choice(argument, variant))
                                .collect(),
                            variant: index?,
                        })
                    };
                    let mut rows: Vec<Row> = variants.iter().filter_map(row).collect();
                    // Rows that are still equal have the same parameters, and differ only in name.
                    rows.sort_by(|a, b| a.choices.cmp(&b.choices));
                    rows.dedup_by(|a, b| a.choices == b.choices);
                    Selector {
                        identifier,
                        arguments: arguments.iter().map(|argument| keys[argument].0).collect(),
                        rows,
                    }
                });
        let selectors = selectors.collect();
        let enums = enum_names.into_iter().zip(values.values());
        let enums = enums.map(|(identifier, values)| Enum {
            identifier,
            values: camel_identifiers(values.clone().into_iter().collect(), language, &[]),
        });
        let variants = identifiers(
            manifest
                .variants
                .iter()
                .map(|variant| variant.name.as_str()),
            language,
            &["shader", "code"],
        );
        Self {
            variants,
            enums: enums.collect(),
            selectors,
            layouts,
        }
    }
}

/// The family if there are several, then the axes, then any other parameter that it takes to tell two variants apart.
fn arguments<'a>(
    manifest: &'a Manifest,
    template: &'a str,
    variants: &[(Option<usize>, &'a Variant)],
) -> Vec<Argument<'a>> {
    let axes = manifest
        .templates
        .iter()
        .filter(|found| found.name == template)
        .flat_map(|found| &found.axes);
    let several = variants
        .iter()
        .any(|(_, variant)| variant.family != variants[0].1.family);
    let mut arguments: Vec<Argument> = several
        .then_some(Argument::Family(template))
        .into_iter()
        .chain(axes.map(|axis| Argument::Parameter(&axis.name)))
        .collect();
    let told_apart = |arguments: &[Argument]| {
        let key = |variant| {
            arguments
                .iter()
                .map(|argument| argument.value(variant).0)
                .collect::<Vec<_>>()
        };
        variants
            .iter()
            .map(|(_, variant)| key(variant))
            .collect::<BTreeSet<_>>()
            .len()
    };
    let mut best = told_apart(&arguments);
    let names: BTreeSet<&str> = variants
        .iter()
        .flat_map(|(_, variant)| variant.parameters.keys())
        .map(String::as_str)
        .collect();
    for name in names {
        if best == variants.len() {
            break;
        }
        arguments.push(Argument::Parameter(name));
        match told_apart(&arguments) {
            more if more > best => best = more,
            _ => drop(arguments.pop()),
        }
    }
    arguments
}
