//! Case files: inputs and expected values for whole families of variants.

mod assign;
mod bind;
mod find;
mod names;
mod parse;
mod prints;
pub mod python;
mod values;
mod verify;

pub use self::assign::assign;
pub use self::find::read_all;
pub use self::parse::cases_in;
pub use self::verify::run;
use super::data::Number;
use super::device::{Choice, Device};
use crate::diagnostic::Location;

pub struct Case {
    pub name: String,
    pub location: Location,
    variants: Vec<Located<String>>,
    condition: Option<Located<String>>,
    entry: Option<Located<String>>,
    /// Python that every expression of the case may use.
    definitions: String,
    dispatch: Option<Located<Values>>,
    spec: Vec<Entry>,
    push: Vec<Entry>,
    sizes: Vec<Entry>,
    inputs: Vec<Entry>,
    expect: Vec<Entry>,
    prints: Option<prints::Prints>,
    /// By the names `abs`, `rel` and `ulp`.
    tolerance: Vec<Entry>,
    linear_filter: bool,
    /// Whether its variants may be run on generated inputs too.
    pub generated: bool,
    expected_failure: Option<(Choice, String)>,
}

struct Located<T> {
    value: T,
    location: Location,
}

/// A name and the values that a case gives it.
struct Entry {
    name: String,
    values: Values,
    /// The key that the values stand under, such as `range`. A member of that name would make it ambiguous.
    source_key: Option<&'static str>,
    location: Location,
}

struct Values {
    source: Source,
    count: Option<Term>,
}

enum Source {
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

enum Term {
    Number(Number),
    Expression(String),
}

impl Case {
    /// Whether it describes a run, rather than only saying something about its variants.
    pub fn runs(&self) -> bool {
        self.dispatch.is_some()
            || self.prints.is_some()
            || [&self.spec, &self.push, &self.sizes, &self.inputs, &self.expect]
                .iter()
                .any(|part| !part.is_empty())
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
