//! Which lines the variants have reached.

use std::collections::{BTreeMap, HashMap};

use super::lines::Line;

#[derive(Default)]
pub struct Coverage {
    /// For each file and line, the variants that have code there, and whether each reached it.
    files: BTreeMap<String, BTreeMap<u32, BTreeMap<u32, bool>>>,
    numbers: HashMap<String, u32>,
}

/// The lines of one file that have code in a variant.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct Reach {
    reached: Vec<u32>,
    unreached: Vec<u32>,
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
                let variants = file.entry(line.number).or_default();
                *variants.entry(variant).or_default() |= is_reached;
            }
        }
    }

    /// For each file, its lines that have code, each with the number of variants that reached it.
    pub fn counts(&self) -> impl Iterator<Item = (&str, Vec<(u32, usize)>)> {
        self.files.iter().map(|(path, lines)| {
            let counts = lines.iter().map(|(&line, variants)| {
                (
                    line,
                    variants.values().filter(|&&is_reached| is_reached).count(),
                )
            });
            (path.as_str(), counts.collect())
        })
    }

    /// The lines that were reached, and those that have code.
    pub fn totals(&self) -> (usize, usize) {
        let lines = Vec::from_iter(self.counts().flat_map(|(_, lines)| lines));
        let reached = lines.iter().filter(|(_, count)| *count > 0).count();
        (reached, lines.len())
    }

    /// The names of the variants that have code in a file, in groups that reached the same.
    pub fn by_variant(&self, path: &str) -> Vec<(Reach, Vec<String>)> {
        let mut reaches = HashMap::<u32, Reach>::new();
        for (&line, variants) in self.files.get(path).into_iter().flatten() {
            for (&variant, &is_reached) in variants {
                let reach = reaches.entry(variant).or_default();
                match is_reached {
                    true => reach.reached.push(line),
                    false => reach.unreached.push(line),
                }
            }
        }
        let mut groups = BTreeMap::<Reach, Vec<String>>::new();
        for (name, number) in BTreeMap::from_iter(&self.numbers) {
            if let Some(reach) = reaches.remove(number) {
                groups.entry(reach).or_default().push(name.clone());
            }
        }
        groups.into_iter().collect()
    }
}
