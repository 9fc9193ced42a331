//! What the cache remembers of each template's last build.
//!
//! It spares a variant the preprocessor if its text is as it was, and an unused function a second check. It also says
//! what has changed. To lose it costs only time.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::build::expand::{Unit, VariantSources};
use crate::manifest::target::DebugInfo;
use crate::support::cache::Cache;
use crate::support::digest::Digest;

/// A template's past is dropped once it has this many more entries than the present build gave it.
const MOST_STALE: usize = 20_000;

/// One variant's last build.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The key of its whole text, and the key under which its translation is kept.
    pub keys: Option<(Digest, Digest)>,
    files: Vec<(String, u32)>,
    parameters: u32,
    options: u32,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Past {
    variants: BTreeMap<String, Record>,
    /// The keys of the unused functions and structs, which glslang has accepted.
    passed: BTreeSet<Digest>,
}

pub struct History {
    /// For each unit: its key, what the cache had, and what this build has added.
    units: Vec<(Digest, Past, Mutex<Past>)>,
    /// The keys of all unused functions and structs that glslang is known to accept.
    passed: Mutex<FxHashSet<Digest>>,
}

impl Record {
    pub fn of(sources: &VariantSources, keys: Option<(Digest, Digest)>) -> Self {
        // These only choose the words of an explanation.
        let short = |Digest([a, b, c, d, ..]): Digest| u32::from_le_bytes([a, b, c, d]);
        let variant = sources.variant;
        let files = sources.digests().into_iter();
        Self {
            keys,
            files: files.map(|file| (file.name, short(file.sha256))).collect(),
            parameters: short(Digest::of_value(&variant.parameters)),
            options: short(Digest::of_value(&(
                &variant.options,
                variant.stage,
                variant
                    .compiler
                    .as_ref()
                    .map(|(compiler, _)| compiler.digest),
                sources.finishing_key(Digest::default()),
            ))),
        }
    }

    /// Why a variant was compiled, given its last build.
    pub fn reason(&self, last: Option<&Self>) -> String {
        let Some((text, _)) = self.keys else {
            return "an argument of its compiler may name a file, so it is never cached".into();
        };
        let Some(last) = last else {
            return "the cache has no earlier build of it by this program".into();
        };
        let files = self.files.iter().filter(|file| !last.files.contains(file));
        let mut changed = Vec::from_iter(files.map(|(name, _)| name.as_str()));
        changed.extend((self.parameters != last.parameters).then_some("its parameters"));
        changed.extend((self.options != last.options).then_some("the options"));
        match changed.split_last() {
            Some((only, [])) => format!("{only} changed"),
            Some((final_one, others)) => format!("{} and {final_one} changed", others.join(", ")),
            None if last.keys.is_some_and(|(old, _)| old != text) => {
                "its expanded text changed".into()
            }
            None => "the cache no longer holds its module".into(),
        }
    }
}

impl History {
    pub fn read(units: &[Unit], cache: &Cache) -> Self {
        let read = |unit: &Unit| {
            // `check` compiles with lines, and should not make `build` forget.
            let has_lines = unit
                .variants
                .iter()
                .all(|variant| variant.finish.debug >= DebugInfo::Source);
            let key = Digest::of_value(&("history", &unit.template.name, has_lines));
            (
                key,
                cache.get::<Past>(key).unwrap_or_default(),
                Mutex::default(),
            )
        };
        let units = Vec::from_iter(units.iter().map(read));
        let passed = units.iter().flat_map(|(_, past, _)| &past.passed).copied();
        Self {
            passed: Mutex::new(passed.collect()),
            units,
        }
    }

    pub fn last(&self, unit: usize, variant: &str) -> Option<&Record> {
        self.units[unit].1.variants.get(variant)
    }

    pub fn with_passed<T>(&self, work: impl FnOnce(&mut FxHashSet<Digest>) -> T) -> T {
        work(&mut self.passed.lock().expect("nothing panics under this lock"))
    }

    /// `unused` has the keys of the variant's unused items, which have all passed.
    pub fn add(&self, unit: usize, variant: &str, record: Record, unused: Vec<Digest>) {
        let mut new = self.units[unit]
            .2
            .lock()
            .expect("nothing panics under this lock");
        new.variants.insert(variant.to_owned(), record);
        new.passed.extend(unused);
    }

    pub fn write(self, cache: &Cache) {
        for (key, old, new) in self.units {
            let mut new = new.into_inner().expect("nothing panics under this lock");
            let is_known = |(name, record)| old.variants.get(name) == Some(record);
            if new.variants.iter().all(is_known) && new.passed.is_subset(&old.passed) {
                continue;
            }
            let size = |past: &Past| past.variants.len() + past.passed.len();
            if size(&old) < size(&new) + MOST_STALE {
                new.passed.extend(old.passed);
                new.variants = old.variants.into_iter().chain(new.variants).collect();
            }
            cache.put(key, &new);
        }
    }
}
