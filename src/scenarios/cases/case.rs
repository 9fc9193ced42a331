//! A case, as its file gives it.

use super::prints::Prints;
use std::path::PathBuf;

use crate::dispatch::data::{Format, Number};
use crate::dispatch::device::{Choice, Device};
use crate::dispatch::job::{Robustness, Sampler};
use crate::manifest::Layout;
use crate::scenarios::finding_kind::FindingKind;
use crate::scenarios::plan::Wishes;
use crate::support::diagnostic::{Diagnostic, Location};
use crate::support::digest::Digest;
use crate::support::text;

pub struct Case {
    pub name: String,
    pub location: Location,
    /// Of the text of its file.
    pub file_digest: Digest,
    pub variants: Vec<Located<String>>,
    pub condition: Option<Located<String>>,
    pub entry: Option<Located<String>>,
    /// Python that every expression of the case may use.
    pub definitions: String,
    /// The structures of an OpenCL kernel, by their types' names.
    pub structs: Vec<(Located<String>, Layout)>,
    pub dispatch: Option<Located<Values>>,
    pub spec: Vec<Entry>,
    pub push: Vec<Entry>,
    pub sizes: Vec<Entry>,
    pub inputs: Vec<Entry>,
    pub expect: Vec<Entry>,
    pub prints: Option<Prints>,
    /// By the names `abs`, `rel` and `ulp`.
    pub tolerance: Vec<Entry>,
    pub linear_filter: bool,
    pub layout: MemoryLayout,
    /// With none, it is for any.
    pub subgroup_sizes: Vec<u32>,
    pub robustness: Robustness,
    /// Whether its patterns need not match a variant.
    pub is_optional: bool,
    /// Whether its variants may be run on generated inputs too.
    pub generated: bool,
    pub expected_failure: Option<(Choice, String)>,
    /// The kinds of finding that it accepts.
    pub allow: Vec<FindingKind>,
}

/// What a case says of its resources beside their values.
#[derive(Default)]
pub struct MemoryLayout {
    pub byte_sizes: Vec<(Located<String>, u64)>,
    pub formats: Vec<(Located<String>, Format)>,
    pub samplers: Vec<(Located<String>, Sampler)>,
    /// The buffers that addresses lead to, each with the number that stands for its start among the inputs.
    pub addresses: Vec<(Located<String>, u64)>,
    /// Each piece of memory that several resources lie in, with the offset of each.
    pub overlaps: Vec<Vec<(Located<String>, u64)>>,
    /// The resources whose contents are to be guessed.
    pub unknown: Vec<Located<String>>,
}

impl MemoryLayout {
    pub fn names(&self) -> impl Iterator<Item = &Located<String>> {
        let numbered = self
            .byte_sizes
            .iter()
            .chain(&self.addresses)
            .chain(self.overlaps.iter().flatten());
        let others = self
            .formats
            .iter()
            .map(|(name, _)| name)
            .chain(self.samplers.iter().map(|(name, _)| name));
        numbered
            .map(|(name, _)| name)
            .chain(others)
            .chain(&self.unknown)
    }
}

/// The values that a case takes from a file.
pub enum DataFile {
    Stored(PathBuf),
    /// For a case that has not been written yet.
    InMemory(Vec<u8>),
}

impl DataFile {
    pub fn read(&self) -> Result<Vec<u8>, Diagnostic> {
        match self {
            Self::Stored(path) => text::read_bytes(path),
            Self::InMemory(bytes) => Ok(bytes.clone()),
        }
    }
}

pub struct Located<T> {
    pub value: T,
    pub location: Location,
}

/// A name and the values that a case gives it.
pub struct Entry {
    pub name: String,
    pub values: Values,
    /// The key that the values stand under, such as `range`. A member of that name would make it ambiguous.
    pub source_key: Option<&'static str>,
    pub location: Location,
}

pub struct Values {
    pub source: Source,
    pub count: Option<Term>,
}

pub enum Source {
    File(DataFile),
    /// One number or expression for every place.
    Each(Term),
    List(Vec<Term>),
    Range {
        start: Term,
        stop: Term,
        step: Term,
    },
    Random {
        low: Term,
        high: Term,
        seed: u64,
    },
}

pub enum Term {
    Number(Number),
    Expression(String),
}

impl Case {
    /// Whether it describes a run, rather than only saying something about its variants.
    pub fn runs(&self) -> bool {
        self.dispatch.is_some()
            || self.layout.names().next().is_some()
            || self.prints.is_some()
            || [
                &self.spec,
                &self.push,
                &self.sizes,
                &self.inputs,
                &self.expect,
            ]
            .iter()
            .any(|part| !part.is_empty())
    }

    /// Whether it says what a run must give. One that runs without that gives a shape.
    pub fn has_expectations(&self) -> bool {
        !self.expect.is_empty() || self.prints.is_some()
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        let entries = self.push.iter().chain(&self.inputs).chain(&self.expect);
        entries.filter_map(|entry| {
            if let Source::File(DataFile::Stored(path)) = &entry.values.source {
                Some(path)
            } else {
                None
            }
        })
    }

    /// Covers its text and its values, wherever its file lies. There is none if a file cannot be read.
    pub fn digest(&self) -> Option<Digest> {
        let files: Result<Vec<_>, _> = self.files().map(|path| Digest::of_file(path)).collect();
        Some(Digest::of_value(&(
            self.file_digest,
            self.location.line,
            self.location.column,
            files.ok()?,
        )))
    }

    pub fn wishes(&self) -> Wishes<'_> {
        let valued = self
            .sizes
            .iter()
            .chain(&self.inputs)
            .chain(&self.expect)
            .map(|entry| &entry.name);
        let names = valued.chain(self.layout.names().map(|name| &name.value));
        Wishes {
            elements: names
                .filter_map(|name| name.split(['[', ']']).nth(1)?.parse().ok())
                .collect(),
            addressed: self
                .layout
                .addresses
                .iter()
                .map(|(name, _)| name.value.as_str())
                .collect(),
            formats: self
                .layout
                .formats
                .iter()
                .map(|(name, format)| (name.value.as_str(), *format))
                .collect(),
        }
    }

    pub fn sets_constants(&self) -> bool {
        !self.spec.is_empty()
    }

    /// The reason for which it is expected to fail on `device`.
    pub fn expected_failure(&self, device: &Device) -> Option<&str> {
        self.expected_failure
            .as_ref()
            .filter(|(choice, _)| device.is(choice))
            .map(|(_, reason)| reason.as_str())
    }
}
