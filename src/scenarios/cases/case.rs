//! A case, as its file gives it.

use super::prints::Prints;
use crate::dispatch::data::Number;
use crate::dispatch::device::{Choice, Device};
use crate::manifest::Layout;
use crate::scenarios::finding_kind::FindingKind;
use crate::support::diagnostic::Location;

pub struct Case {
    pub name: String,
    pub location: Location,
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
    /// Whether its variants may be run on generated inputs too.
    pub generated: bool,
    pub expected_failure: Option<(Choice, String)>,
    /// The kinds of finding that it accepts.
    pub allow: Vec<FindingKind>,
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
