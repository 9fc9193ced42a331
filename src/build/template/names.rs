//! The names that a template's code mentions, found without running it.

use std::collections::BTreeSet;

use super::reader::{self, Content};
use crate::build::source::identifiers;
use crate::support::source_file::SourceFile;

/// The helpers that every template has.
pub const PRELUDE: &str = include_str!("prelude.py");

/// Words inside strings count too, since `macro_define` and `locals()` take names as text.
pub fn python_names(file: &SourceFile) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    let mut add = |code: &str| names.extend(identifiers(code).map(str::to_owned));
    if file.name.ends_with(".tera") {
        for (open, close) in [("{{", "}}"), ("{%", "%}")] {
            file.text
                .split(open)
                .skip(1)
                .for_each(|tag| add(tag.split(close).next().unwrap_or(tag)));
        }
        return names;
    }
    for line in reader::read(file, &file.text).unwrap_or_default() {
        match line.content {
            Content::Statement(code) => add(&code),
            Content::Text { holes, .. } => holes.iter().for_each(|hole| add(&hole.expression)),
        }
    }
    names
}

/// What the built-in prelude defines for templates.
pub fn prelude_names<'a>() -> impl Iterator<Item = &'a str> {
    let list = PRELUDE
        .split_once("__all__ = ")
        .and_then(|(_, rest)| rest.split_once(']'));
    identifiers(list.map_or("", |(names, _)| names))
}
