//! Which lines the variants have reached, and the LCOV that says so.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::support::diagnostic::Location;

#[derive(Default)]
pub struct Coverage {
    /// For each file and line that has code, the variants that reached it.
    files: BTreeMap<String, BTreeMap<u32, BTreeSet<u32>>>,
    numbers: HashMap<String, u32>,
}

impl Coverage {
    pub(super) fn add(&mut self, variant: &str, lines: Vec<(&Location, bool)>) {
        let next = self.numbers.len() as u32;
        let variant = *self.numbers.entry(variant.to_owned()).or_insert(next);
        for (location, is_reached) in lines {
            let file = self.files.entry(location.path.clone()).or_default();
            file.entry(location.line)
                .or_default()
                .extend(is_reached.then_some(variant));
        }
    }

    /// The lines that were reached, and those that have code.
    pub fn totals(&self) -> (usize, usize) {
        let lines = || self.files.values().flat_map(BTreeMap::values);
        (
            lines().filter(|variants| !variants.is_empty()).count(),
            lines().count(),
        )
    }

    pub fn unreached(&self, path: &str) -> Vec<u32> {
        let lines = self.files.get(path).into_iter().flatten();
        lines
            .filter(|(_, variants)| variants.is_empty())
            .map(|(&line, _)| line)
            .collect()
    }

    /// A line's count is the number of variants that reached it.
    pub fn to_lcov(&self) -> String {
        let mut text = String::new();
        for (path, lines) in &self.files {
            text += &format!("SF:{path}\n");
            text.extend(
                lines
                    .iter()
                    .map(|(line, variants)| format!("DA:{line},{}\n", variants.len())),
            );
            let reached = lines
                .values()
                .filter(|variants| !variants.is_empty())
                .count();
            text += &format!("LF:{}\nLH:{reached}\nend_of_record\n", lines.len());
        }
        text
    }
}
