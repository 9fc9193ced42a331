//! The result of one variant.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::baseline::Baseline;
use super::compare::Comparison;
use super::finding::{Accepted, Finding, SetAside};
use super::thumbnail::Thumbnail;
use crate::dispatch::printf::Printed;
use crate::scenarios::stop::Gap;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Passed,
    #[default]
    Failed,
    /// The driver lacks something that the variant needs.
    Skipped,
    /// spvkiln was asked, and could not.
    Unchecked,
    ExpectedFailure,
}

/// What a variant has failed for, with the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Blame {
    /// A case file, the built folder, or the way to the device.
    Input,
    /// A wrong value, a difference or the device.
    Run,
    Finding,
    /// An error that was found on guessed inputs.
    GuessedError,
}

/// Something that a variant has been shown to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Created,
    Ran,
    Wrote,
    Compared,
    /// A case checked its values.
    Checked,
}

#[derive(Serialize)]
pub struct CaseResult {
    pub name: String,
    pub status: Status,
    pub reason: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Printout {
    pub entry: String,
    /// The case, or the guessed inputs.
    pub run: String,
    #[serde(flatten)]
    pub printed: Printed,
}

/// A case, or the guessed inputs of an entry point, that failed for another cause than a finding.
pub struct FailedCheck {
    pub reason: String,
    pub images: Vec<Thumbnail>,
}

#[derive(Default, Serialize)]
pub struct Verdict {
    pub status: Status,
    pub reason: String,
    #[serde(skip)]
    pub blame: Option<Blame>,
    /// These two are there for a variant that is unchecked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Gap>,
    #[serde(flatten)]
    pub accepted: Option<Accepted>,
    pub cases: Vec<CaseResult>,
    /// `reason` is that of only one of them.
    #[serde(skip)]
    pub failures: Vec<FailedCheck>,
    pub findings: Vec<Finding>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub set_aside: Vec<SetAside>,
    /// What a baseline must hold to accept the variant.
    #[serde(skip)]
    pub entries: Baseline,
}

impl Verdict {
    /// Whether it fails the run.
    pub fn fails(&self) -> bool {
        self.status == Status::Failed || self.accepted == Some(Accepted(None))
    }

    /// Whether it failed for its findings alone, which are reported by their causes.
    pub fn has_failed_for_findings(&self) -> bool {
        self.blame >= Some(Blame::Finding)
    }
}

#[derive(Default, Serialize)]
pub struct Record {
    pub variant: String,
    /// The name with the parameters.
    #[serde(skip)]
    pub label: String,
    #[serde(skip)]
    pub template: String,
    /// The path of its template.
    #[serde(skip)]
    pub file: String,
    /// When the run has several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    #[serde(flatten)]
    pub verdict: Verdict,
    pub reached: BTreeSet<Step>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub printed: Vec<Printout>,
    /// For a program, the variants of the stages before its last.
    #[serde(skip)]
    pub earlier_stages: Vec<String>,
    /// A buffer whose length none of the variant's cases gives, so that an overrun of it cannot be found.
    #[serde(skip)]
    pub unsized_buffer: Option<String>,
    /// The command that repeats a failure or a finding.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeat: Option<String>,
    pub seconds: f64,
}
