//! A variant that is to be measured, beside its namesake in another build.

use crate::judge::record::Status;
use crate::manifest::Variant;
use crate::scenarios::builds::Stored;
use crate::scenarios::cases::Case;
use crate::scenarios::stop::Stop;
use crate::scenarios::subject::Subject;

pub struct Candidate<'a> {
    pub own: (&'a Variant, Stored<'a>),
    pub other: Option<(&'a Variant, Stored<'a>)>,
    pub cases: Vec<&'a Case>,
}

/// Both modules under one set of constants.
pub struct Pair {
    pub own: Subject,
    pub other: Option<Subject>,
}

impl Candidate<'_> {
    /// One for each set of constants that ships.
    pub fn pairs(&self) -> Result<Vec<Pair>, Stop> {
        let own = Subject::load(self.own.0, self.own.1)?;
        let other = self
            .other
            .map(|(variant, stored)| Subject::load(variant, stored))
            .transpose()?;
        let pair = |own: Subject| Pair {
            other: other
                .clone()
                .map(|other| own.spec_set.iter().fold(other, Subject::with_set)),
            own,
        };
        Ok(own
            .as_shipped()
            .into_iter()
            .map(|own| pair(own.into_owned()))
            .collect())
    }
}

impl Pair {
    /// `words`, and the set of constants if there is one.
    pub fn label(&self, words: Option<&str>) -> String {
        let set = self.own.spec_set.as_ref().map(|set| set.label());
        Vec::from_iter(words.into_iter().chain(set.as_deref())).join(", ")
    }
}

/// Names one measurement. `part` is its shape or its pipeline, and may be empty.
pub fn label(variant: &str, part: &str) -> String {
    match part {
        "" => variant.to_owned(),
        part => format!("{variant} ({part})"),
    }
}

pub fn status_and_reason(stop: Stop) -> (Status, String) {
    let status = if matches!(stop, Stop::Skipped(_) | Stop::Unchecked(..)) {
        Status::Skipped
    } else {
        Status::Failed
    };
    (status, stop.into_cause())
}

/// For a reason that the other build gave.
pub fn not_compared(stop: Stop) -> String {
    format!("not compared: {}", status_and_reason(stop).1)
}
