//! Which modules differ between two locks, and which inputs account for each.

use std::collections::BTreeSet;
use std::fmt;

use serde_json::Value;

use super::lock::{Inputs, Lock};
use crate::support::diagnostic::printable;

/// A variant whose module is not the locked one.
#[derive(Debug, PartialEq)]
pub enum Change {
    Added(String),
    Removed(String),
    Changed {
        variant: String,
        causes: Vec<String>,
    },
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&printable(&match self {
            Self::Added(variant) => format!("added {variant}"),
            Self::Removed(variant) => format!("removed {variant}"),
            Self::Changed { variant, causes } if causes.is_empty() => format!(
                "changed {variant}: no source, option or version did, so this is another build of the compiler"
            ),
            Self::Changed { variant, causes } => format!("changed {variant}: {}", causes.join("; ")),
        }))
    }
}

/// The changes from `locked` to `built`, by variant name. An input that changed no byte is no change.
pub fn changes(locked: &Lock, built: &Lock) -> Vec<Change> {
    let toolchain = described("toolchain", &locked.toolchain, &built.toolchain);
    let names: BTreeSet<&String> = locked
        .variants
        .keys()
        .chain(built.variants.keys())
        .collect();
    let change = |name: &String| match (locked.variants.get(name), built.variants.get(name)) {
        (None, _) => Some(Change::Added(name.clone())),
        (_, None) => Some(Change::Removed(name.clone())),
        (Some(old), Some(new)) if old.sha256 == new.sha256 => None,
        (Some(old), Some(new)) => {
            let sources =
                differing(&old.sources, &new.sources).map(|(file, old, new)| match (old, new) {
                    (None, _) => format!("source {file} is new"),
                    (_, None) => format!("source {file} is no longer read"),
                    _ => format!("source {file} changed"),
                });
            let causes = sources
                .chain(described("parameter", &old.parameters, &new.parameters))
                .chain(described("option", &old.options, &new.options))
                .chain(toolchain.clone());
            Some(Change::Changed {
                variant: name.clone(),
                causes: causes.collect(),
            })
        }
    };
    names.into_iter().filter_map(change).collect()
}

/// Each input that differs, with its old and its new value.
fn differing<'a>(
    old: &'a Inputs,
    new: &'a Inputs,
) -> impl Iterator<Item = (&'a String, Option<&'a Value>, Option<&'a Value>)> {
    let names: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
    names
        .into_iter()
        .map(|name| (name, old.get(name), new.get(name)))
        .filter(|(_, old, new)| old != new)
}

fn described(kind: &str, old: &Inputs, new: &Inputs) -> Vec<String> {
    let shown = |value: Option<&Value>| value.map_or("not set".into(), Value::to_string);
    let sentence =
        |(name, old, new)| format!("{kind} {name} was {}, is {}", shown(old), shown(new));
    differing(old, new).map(sentence).collect()
}
