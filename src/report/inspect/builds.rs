//! Describes a build: sizes, duplicates and needs, and which variants run on which devices.

use std::collections::{BTreeMap, HashMap};

use crate::manifest::profile::Profile;
use crate::manifest::{Manifest, Variant};
use crate::support::diagnostic::counted;
use crate::support::table::table;

/// What a device must have beyond its Vulkan version.
fn wants(variant: &Variant) -> Vec<String> {
    let needs = &variant.needs;
    let operations = needs
        .subgroup_operations
        .iter()
        .map(|name| format!("subgroup {name}"));
    needs
        .features
        .iter()
        .chain(&needs.properties)
        .chain(&needs.device_extensions)
        .cloned()
        .chain(operations)
        .collect()
}

pub fn describe_build(manifest: &Manifest, profiles: &[Profile]) -> String {
    let names = profiles.iter().map(|profile| profile.name.as_str());
    let mut rows = vec![
        ["variant", "stage", "bytes"]
            .into_iter()
            .chain(names)
            .chain(["same as", "needs"])
            .map(str::to_owned)
            .collect(),
    ];
    let (mut first_with, mut distinct_bytes) = (HashMap::new(), 0);
    let mut wanted_by: BTreeMap<String, usize> = BTreeMap::new();
    let mut refusals = vec![(0, BTreeMap::<String, usize>::new()); profiles.len()];
    for variant in &manifest.variants {
        let mut row = vec![
            variant.name.clone(),
            variant.stage.to_string(),
            variant.size.to_string(),
        ];
        for (profile, (refused, reasons)) in profiles.iter().zip(&mut refusals) {
            let misfits = profile.misfits(variant);
            *refused += usize::from(!misfits.is_empty());
            misfits
                .iter()
                .for_each(|misfit| *reasons.entry(misfit.to_string()).or_default() += 1);
            row.push(if misfits.is_empty() { "yes" } else { "no" }.into());
        }
        let first = *first_with.entry(variant.sha256).or_insert(&variant.name);
        distinct_bytes += if *first == variant.name {
            variant.size
        } else {
            0
        };
        let wants = wants(variant);
        wants
            .iter()
            .for_each(|name| *wanted_by.entry(name.clone()).or_default() += 1);
        row.extend([
            if *first == variant.name {
                String::new()
            } else {
                first.clone()
            },
            wants.join(", "),
        ]);
        rows.push(row);
    }
    let counts = |counts: &BTreeMap<String, usize>| {
        table(
            "  ",
            &counts
                .iter()
                .map(|(name, count)| vec![count.to_string(), format!("need {name}")])
                .collect::<Vec<_>>(),
        )
    };
    let (total, bytes) = (
        manifest.variants.len(),
        manifest
            .variants
            .iter()
            .map(|variant| variant.size)
            .sum::<usize>(),
    );
    let mut out = table("", &rows);
    out += &format!(
        "\n{}, {bytes} bytes; {}, {distinct_bytes} bytes\n",
        counted(total, "variant"),
        counted(first_with.len(), "distinct module")
    );
    out += &counts(&wanted_by);
    for (profile, (refused, reasons)) in profiles.iter().zip(&refusals) {
        out += &table(
            "",
            &[vec![format!(
                "{} runs {} of {total}",
                profile.name,
                total - refused
            )]],
        );
        out += &counts(reasons);
    }
    out
}
