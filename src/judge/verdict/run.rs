//! Decides whether a run as a whole has passed.

use crate::judge::compare::Likeness;
use crate::judge::record::{Blame, Record, Status};

/// Something that at least one variant of a run must have done.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Proof {
    Ran,
    Compared,
    RanCase,
}

impl Proof {
    const ALL: [Self; 3] = [Self::Ran, Self::Compared, Self::RanCase];

    /// Whether `record` calls for this proof. A variant without cases calls for no case.
    fn is_called_for_by(self, record: &Record) -> bool {
        self != Self::RanCase || !record.verdict.cases.is_empty()
    }

    /// An unchecked variant answers for itself: it fails the run unless the user has accepted it.
    pub fn is_given_by(self, record: &Record) -> bool {
        let verdict = &record.verdict;
        match self {
            Self::Ran => verdict.status != Status::Skipped,
            Self::Compared => {
                verdict.status == Status::Unchecked
                    || record
                        .comparison
                        .as_ref()
                        .is_none_or(|made| made.verdict != Likeness::NotMade)
            }
            Self::RanCase => verdict
                .cases
                .iter()
                .any(|case| case.status != Status::Skipped),
        }
    }
}

#[derive(Debug, PartialEq)]
pub enum Complaint {
    Variants {
        failed: usize,
        /// Those that the user has not accepted.
        unchecked: usize,
        /// Whether no variant failed but for an error that was found on guessed inputs.
        has_only_guessed_errors: bool,
    },
    Lacks(Proof),
    /// Each variant must have a case, and these have none.
    Caseless(Vec<String>),
    /// Some case must give the length of each buffer. This is the first variant in which none does.
    Unsized {
        variant: String,
        buffer: String,
    },
}

/// What the run's cases leave undone.
#[derive(Clone, Copy, Default)]
pub struct CaseGaps<'a> {
    /// Whether cases were asked for, and none names a variant of the run.
    pub none_applies: bool,
    /// The variants that have no case.
    pub caseless: &'a [&'a str],
    /// Whether those fail the run, and so do buffers whose lengths no case gives.
    pub are_refused: bool,
}

/// `is_given_elsewhere` says whether another shard gives a proof.
pub fn judge_run(
    records: &[Record],
    gaps: CaseGaps,
    is_given_elsewhere: impl Fn(Proof) -> bool,
) -> Option<Complaint> {
    let failing = |status| {
        records
            .iter()
            .map(|record| &record.verdict)
            .filter(move |verdict| verdict.fails() && verdict.status == status)
    };
    let failed = failing(Status::Failed).count();
    let unchecked = failing(Status::Unchecked).count();
    if failed + unchecked > 0 {
        let has_only_guessed_errors =
            failing(Status::Failed).all(|verdict| verdict.blame == Some(Blame::GuessedError));
        return Some(Complaint::Variants {
            failed,
            unchecked,
            has_only_guessed_errors,
        });
    }
    let is_missing = |&proof: &Proof| {
        let is_called_for = (gaps.none_applies && proof == Proof::RanCase)
            || records.iter().any(|record| proof.is_called_for_by(record));
        is_called_for
            && !records.iter().any(|record| proof.is_given_by(record))
            && !is_given_elsewhere(proof)
    };
    if let Some(proof) = Proof::ALL.into_iter().find(is_missing) {
        return Some(Complaint::Lacks(proof));
    }
    if !gaps.are_refused {
        return None;
    }
    if !gaps.caseless.is_empty() {
        let names = gaps.caseless.iter().map(|&name| name.to_owned());
        return Some(Complaint::Caseless(names.collect()));
    }
    records.iter().find_map(|record| {
        Some(Complaint::Unsized {
            buffer: record.unsized_buffer.clone()?,
            variant: record.variant.clone(),
        })
    })
}
