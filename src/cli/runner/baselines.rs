//! What a run does with its baseline once it has its results: writes it, or names the entries that are not needed.

use std::collections::HashSet;
use std::path::Path;

use crate::judge::baseline::Baseline;
use crate::judge::record::{Record, Status};
use crate::support::diagnostic::{Diagnostic, Location};
use crate::support::files::write_whole;
use crate::support::terminal;

/// What the results need, and the entries of `old` that they say nothing about. A run that `is_partial` may have left
/// out a variant of any template.
fn needed(old: &Baseline, records: &[Record], is_partial: bool) -> Baseline {
    let (skipped, tried): (Vec<&Record>, Vec<_>) = records
        .iter()
        .partition(|record| record.verdict.status == Status::Skipped);
    let tried = HashSet::<&str>::from_iter(tried.iter().map(|record| record.variant.as_str()));
    let mut needed = old.about(
        |template| is_partial || skipped.iter().any(|record| record.template == template),
        |variant| {
            (is_partial && !tried.contains(variant))
                || skipped.iter().any(|record| record.variant == variant)
        },
    );
    for record in records {
        needed.add_all(&record.verdict.entries);
    }
    needed
}

pub fn update(
    path: &Path,
    old: &Baseline,
    records: &[Record],
    is_partial: bool,
) -> Result<(), Diagnostic> {
    let new = needed(old, records, is_partial);
    write_whole(path, new.to_text().as_bytes())?;
    let (added, removed) = (new.surplus(old).len(), old.surplus(&new).len());
    terminal::say(&format!(
        "wrote {}: {} in all, {added} added, {removed} removed\n",
        path.display(),
        new.len()
    ));
    Ok(())
}

pub fn warn_of_surplus(path: &Path, baseline: &Baseline, records: &[Record], is_partial: bool) {
    let warning = |entry| {
        Diagnostic::new(format!(
            "the baseline has an entry that is no longer needed: {entry}"
        ))
        .at(Location::of(path))
        .note("--update-baseline removes it")
    };
    terminal::warn(&Vec::from_iter(
        baseline
            .surplus(&needed(baseline, records, is_partial))
            .into_iter()
            .map(warning),
    ));
}
