//! What differs between two builds.

use std::collections::BTreeSet;

use similar::{Algorithm, ChangeTag, capture_diff_slices};

use super::module::sections;
use crate::manifest::{Manifest, Variant};
use crate::support::diagnostic::printable;

/// `None` when every variant has the same module and is described alike. Sources and toolchains may
/// differ without that; they are named only as the possible cause of a change.
pub fn diff_builds(old: &Manifest, new: &Manifest) -> Option<String> {
    let names: BTreeSet<&str> = old
        .variants
        .iter()
        .chain(&new.variants)
        .map(|variant| variant.name.as_str())
        .collect();
    let (mut lines, mut added, mut removed, mut changed) = (Vec::new(), 0, 0, 0);
    for &name in &names {
        match (old.find(name), new.find(name)) {
            (Some(a), Some(b)) => {
                let details = details(a, b);
                if !details.is_empty() {
                    changed += 1;
                    lines.push(format!("changed {name}"));
                    lines.extend(details.into_iter().map(|line| format!("  {line}")));
                }
            }
            (Some(a), None) => {
                removed += 1;
                lines.push(format!("removed {name} ({} bytes)", a.size));
            }
            (None, b) => {
                added += 1;
                lines.push(format!("added {name} ({} bytes)", b.map_or(0, |b| b.size)));
            }
        }
    }
    if lines.is_empty() {
        return None;
    }
    let tools: BTreeSet<&String> = old.toolchain.keys().chain(new.toolchain.keys()).collect();
    for tool in tools {
        let [a, b] =
            [old, new].map(|manifest| manifest.toolchain.get(tool).map_or("none", String::as_str));
        lines.extend((a != b).then(|| format!("toolchain: {tool} {a} -> {b}")));
    }
    lines.push(format!(
        "{added} added, {removed} removed, {changed} changed, {} the same",
        names.len() - added - removed - changed
    ));
    Some(lines.iter().map(|line| printable(line) + "\n").collect())
}

fn details(a: &Variant, b: &Variant) -> Vec<String> {
    let mut lines = Vec::new();
    if a.size != b.size {
        lines.push(format!(
            "size: {} -> {} bytes ({:+})",
            a.size,
            b.size,
            b.size as i64 - a.size as i64
        ));
    } else if a.sha256 != b.sha256 {
        lines.push(format!(
            "code: differs, at the same size of {} bytes",
            a.size
        ));
    }
    let before = lines.len();
    for ((title, old), (_, new)) in sections(a).into_iter().zip(sections(b)) {
        let kind = if title == "needs" {
            "needs".to_owned()
        } else {
            format!("layout, {title}")
        };
        for change in capture_diff_slices(Algorithm::Myers, &old, &new)
            .iter()
            .flat_map(|op| op.iter_changes(&old, &new))
        {
            lines.extend((change.tag() != ChangeTag::Equal).then(|| {
                format!(
                    "{kind}: {} {}",
                    change.tag(),
                    change.value().join(" ").trim()
                )
            }));
        }
    }
    if lines.len() == before && a.interface != b.interface {
        lines.push("layout: differs in details that `inspect --json` shows".into());
    }
    let json = |variant: &Variant| serde_json::to_string(&variant.metadata).unwrap_or_default();
    lines.extend(
        (a.metadata != b.metadata).then(|| format!("metadata: {} -> {}", json(a), json(b))),
    );
    lines.extend(
        (a.target_env != b.target_env)
            .then(|| format!("target: {} -> {}", a.target_env, b.target_env)),
    );
    if lines.is_empty() {
        return lines;
    }
    lines.extend(
        (a.optimization != b.optimization)
            .then(|| format!("optimisation: {} -> {}", a.optimization, b.optimization)),
    );
    for name in a
        .parameters
        .keys()
        .chain(b.parameters.keys())
        .collect::<BTreeSet<_>>()
    {
        let [old, new] = [a, b].map(|variant| {
            variant
                .parameters
                .get(name)
                .map_or("unset".into(), ToString::to_string)
        });
        lines.extend((old != new).then(|| format!("parameter: {name} {old} -> {new}")));
    }
    let edited: Vec<&str> = b
        .sources
        .iter()
        .filter(|source| !a.sources.contains(source))
        .map(|source| source.name.as_str())
        .collect();
    lines.extend((!edited.is_empty()).then(|| format!("sources: {}", edited.join(", "))));
    lines
}
