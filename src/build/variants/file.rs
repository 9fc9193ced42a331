//! Decides which top-level keys of a YAML file are entries.

use std::sync::Arc;

use super::Value;
use super::entry::{Entry, MARKS, VARIANTS, entry_keys};
use super::reader::Reader;
use crate::support::diagnostic::{Diagnostic, Location};
use crate::support::source_file::SourceFile;
use crate::support::yaml::{self, Node, pyyaml};

#[derive(Default)]
pub struct VariantFile {
    pub entries: Vec<Entry>,
    pub holders: Vec<Holder>,
    /// In a file with no entry, each key that names no template but holds a setting.
    pub doubtful: Vec<(String, Location)>,
    /// Whether the file holds nothing that a variant file could not.
    pub has_only_entry_keys: bool,
}

/// A key that looks like an entry and names no template, but has an anchor for entries to share.
pub struct Holder {
    pub key: String,
    pub location: Location,
    /// Whether it is marked as a holder, as other tools mark them.
    pub marked: bool,
    pub aliased: bool,
}

/// A key is an entry if it names a template and holds more than a scalar, or if it holds a key of an entry.
/// Other YAML has none, even when it is broken, unless `expected` says that it must be a variant file.
pub fn read_entries(
    file: &Arc<SourceFile>,
    expected: bool,
    is_template: &dyn Fn(&str) -> bool,
) -> Result<VariantFile, Diagnostic> {
    let starts_entry = |line: &str| {
        line.split_once(':')
            .is_some_and(|(key, rest)| is_template(key) && rest.trim().is_empty())
    };
    let is_meant =
        || MARKS.iter().any(|key| file.text.contains(key)) || file.text.lines().any(starts_entry);
    let documents = match yaml::parse(file, pyyaml::resolve) {
        Ok(documents) => documents,
        Err(error) if expected || is_meant() => return Err(error),
        Err(_) => return Ok(VariantFile::default()),
    };
    let (reader, mut found) = (Reader { file }, VariantFile::default());
    let top_level = || documents.iter().filter_map(Node::pairs).flatten();
    // Words such as `stage` are common in other YAML, so they mark an entry only in a variant file.
    let has_entries = expected
        || top_level().any(|(key, body)| body.pairs().is_some() && is_template(&key.text()));
    for (key, body) in top_level() {
        let name = key.text();
        let holds = |wanted: &[&str]| {
            body.pairs()
                .into_iter()
                .flatten()
                .any(|(key, _)| wanted.contains(&&*key.text()))
        };
        let marked = name.starts_with(['.', '_']) || name.starts_with("x-");
        if MARKS.contains(&name.as_str()) {
            let error = reader.error(key, format!("`{name}` stands outside any template's entry"));
            return Err(error.note("indent it under the template's name"));
        } else if is_template(&name) {
            if expected || body.scalar().is_none_or(|value| *value == Value::None) {
                found.entries.push(reader.entry(key, body)?);
            }
        } else if marked || (body.is_aliased().is_some() && holds(&MARKS) && !holds(&[VARIANTS])) {
            let aliased = body.is_aliased() == Some(true);
            found.holders.push(Holder {
                key: name,
                location: key.location(file),
                marked,
                aliased,
            });
        } else if holds(&MARKS)
            || (has_entries && body.is_aliased().is_none() && holds(&entry_keys()))
        {
            found.entries.push(reader.entry(key, body)?);
        } else if !has_entries && holds(&entry_keys()) {
            found.doubtful.push((name, key.location(file)));
        }
    }
    found.has_only_entry_keys = top_level().all(|(_, body)| {
        let is_known = |(key, _): &(Node, Node)| entry_keys().contains(&&*key.text());
        body.pairs().is_some_and(|pairs| pairs.iter().all(is_known))
    });
    let has_body = |(key, body): &(Node, Node)| {
        body.scalar().is_none() && found.entries.iter().any(|entry| entry.key == key.text())
    };
    if found.holders.is_empty() && !top_level().any(has_body) {
        refuse_misplaced_variants(file)?;
    }
    Ok(found)
}

/// Such a file would be passed over whole, and its templates built without their variants.
fn refuse_misplaced_variants(file: &SourceFile) -> Result<(), Diagnostic> {
    for (number, line) in (1..).zip(file.text.lines()) {
        let key = line
            .trim_start_matches(|c: char| c.is_whitespace() || c == '-')
            .split_once(':');
        if key.is_some_and(|(key, _)| key == VARIANTS) {
            let advice = if line.contains('\u{a0}') {
                "the line is indented with no-break spaces, which YAML takes for text"
            } else {
                "an entry starts at the left margin, with the template's name and a colon"
            };
            let error = Diagnostic::new(format!("this `{VARIANTS}` is in no template's entry"));
            return Err(error.at(file.line(number).at_word(VARIANTS)).note(advice));
        }
    }
    Ok(())
}
