//! Writes entries as a person would: by their axes where the names have any, and as a list where they have none.

mod folded;
mod formula;
mod listed;
mod products;
mod values;
mod words;
mod yaml;

use super::entries::Entry;

/// A few variants are easier to read as a list, even if it is longer.
const FEWEST_TO_FOLD: usize = 6;

pub fn variant_file(entries: &[Entry]) -> String {
    let mut text =
        "# A macro whose value is `null`, or `None` in Python, stays undefined.\n".to_owned();
    for (number, entry) in entries.iter().enumerate() {
        text += &format!("\n{}:{}", yaml::name(&entry.key), body(entry, number));
    }
    text
}

/// `number` keeps the entry's anchors apart from those of others.
fn body(entry: &Entry, number: usize) -> String {
    if entry.variants.is_empty() {
        return " {shader_variants: []}  # No command compiles it.\n".into();
    }
    let names = Vec::from_iter(entry.variants.iter().map(|(name, _)| name.as_str()));
    let values = Vec::from_iter(entry.variants.iter().map(|(_, recipe)| values::of(recipe)));
    let list = listed::entry(&names, values.clone());
    let folded = (names.len() >= FEWEST_TO_FOLD).then(|| folded::entry(&names, &values, number));
    let is_shorter = |folded: &String| {
        folded.len() < list.len() && folded.lines().count() <= list.lines().count()
    };
    let language = entry
        .language
        .map(|language| format!("  language: {language}\n"));
    format!(
        "\n{}{}",
        language.unwrap_or_default(),
        folded.flatten().filter(is_shorter).unwrap_or(list)
    )
}
