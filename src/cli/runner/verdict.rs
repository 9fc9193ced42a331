//! Whether a run in which no variant failed has shown anything.

use crate::report::{Record, Status, Verdict};

/// Something that at least one variant of a run must have done.
#[derive(Clone, Copy, PartialEq)]
pub enum Proof {
    Ran,
    Compared,
    RanCase,
}

impl Proof {
    pub const ALL: [Self; 3] = [Self::Ran, Self::Compared, Self::RanCase];

    /// Whether `record` calls for this proof and does not give it. A variant without cases calls for no case.
    pub fn is_lacking_in(self, record: &Record) -> bool {
        !self.is_given_by(record) && (self != Self::RanCase || !record.cases.is_empty())
    }

    pub fn is_given_by(self, record: &Record) -> bool {
        match self {
            Self::Ran => record.status != Status::Skipped,
            Self::Compared => record
                .comparison
                .as_ref()
                .is_none_or(|made| made.verdict != Verdict::NotMade),
            Self::RanCase => record
                .cases
                .iter()
                .any(|case| case.status != Status::Skipped),
        }
    }

    pub fn complaint(self) -> &'static str {
        match self {
            Self::Ran => "every variant was skipped, so nothing was tested",
            Self::Compared => "a comparison was asked for, and none could be made",
            Self::RanCase => "cases were given, and none could be run",
        }
    }
}
