//! The registry that gives each module as a plain pair of symbols.

use std::collections::HashMap;

use crate::manifest::Manifest;
use crate::support::diagnostic::Diagnostic;

/// What each variant's symbols start with. A host spells these itself, so none is renamed to avoid another.
pub fn stems(manifest: &Manifest) -> Result<Vec<String>, Diagnostic> {
    let mut owners = HashMap::new();
    let mut stems = Vec::new();
    for variant in &manifest.variants {
        let mut stem = variant
            .name
            .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        if stem.starts_with(|c: char| c.is_ascii_digit()) {
            stem.insert(0, '_');
        }
        if let Some(other) = owners.insert(stem.clone(), &variant.name) {
            let message = format!(
                "`{other}` and `{}` would both have the symbol `{stem}_data`",
                variant.name
            );
            return Err(Diagnostic::new(message).note("rename one of them"));
        }
        stems.push(stem);
    }
    Ok(stems)
}

/// The variants of each C file, in files of about one size. There is one file, unless `count` is given.
pub fn files(manifest: &Manifest, count: Option<usize>) -> Vec<Vec<usize>> {
    let total: u64 = manifest
        .variants
        .iter()
        .map(|variant| variant.size as u64)
        .sum();
    let count = count.unwrap_or(1);
    let mut files = vec![Vec::new(); count];
    let mut before = 0;
    for (index, variant) in manifest.variants.iter().enumerate() {
        files[(before * count as u64 / total) as usize].push(index);
        before += variant.size as u64;
    }
    files
}
