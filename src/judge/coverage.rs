//! Which lines the variants have reached.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::lines::Line;

#[derive(Default)]
pub struct Coverage {
    /// For each file and line that has code, the variants that reached it.
    pub files: BTreeMap<String, BTreeMap<u32, BTreeSet<u32>>>,
    numbers: HashMap<String, u32>,
}

impl Coverage {
    pub fn add(&mut self, variant: &str, lines: Vec<(&Line, bool)>) {
        let next = self.numbers.len() as u32;
        let variant = *self.numbers.entry(variant.to_owned()).or_insert(next);
        for of_file in lines.chunk_by(|a, b| a.0.file.path == b.0.file.path) {
            let file = self
                .files
                .entry(of_file[0].0.file.path.clone())
                .or_default();
            for (line, is_reached) in of_file {
                file.entry(line.number)
                    .or_default()
                    .extend(is_reached.then_some(variant));
            }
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
}
