//! The results of a run.

use std::collections::BTreeSet;

use serde::Serialize;

use super::finding::Finding;
use super::gap::Gap;
use super::image::Image;
use crate::dispatch::device::Device;
use crate::dispatch::printf::Printed;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Passed,
    #[default]
    Failed,
    Skipped,
    ExpectedFailure,
}

/// Something that a variant has been shown to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Created,
    Ran,
    Wrote,
    Compared,
    /// A case checked its values.
    Checked,
}

/// A later one outweighs an earlier one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    #[default]
    NotMade,
    SameModule,
    Equal,
    WithinTolerance,
    Different,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Comparison {
    pub verdict: Verdict,
    /// The fills on which something was written, and the two sides agreed.
    pub fills: usize,
    /// Why other fills were not compared.
    pub left_out: Vec<Gap>,
}

impl Comparison {
    pub fn not_made(cause: Gap) -> Self {
        Self {
            left_out: vec![cause],
            ..Self::default()
        }
    }

    pub fn count(&mut self, verdict: Verdict) {
        self.join(Self {
            verdict,
            fills: 1,
            left_out: Vec::new(),
        });
    }

    pub fn leave_out(&mut self, cause: Gap) {
        if !self.left_out.contains(&cause) {
            self.left_out.push(cause);
        }
    }

    /// All that was left out, in words.
    pub fn gaps(&self) -> String {
        self.left_out
            .iter()
            .map(Gap::to_string)
            .collect::<Vec<_>>()
            .join("; ")
    }

    pub fn join(&mut self, other: Self) {
        self.verdict = self.verdict.max(other.verdict);
        self.fills += other.fills;
        other
            .left_out
            .into_iter()
            .for_each(|cause| self.leave_out(cause));
    }
}

#[derive(Serialize)]
pub struct CaseResult {
    pub name: String,
    pub status: Status,
    pub reason: String,
}

#[derive(Serialize)]
pub struct Printout {
    pub entry: String,
    /// The case or the fill.
    pub run: String,
    #[serde(flatten)]
    pub printed: Printed,
}

/// One variant's result.
#[derive(Default, Serialize)]
pub struct Record {
    pub variant: String,
    /// The name with the parameters.
    #[serde(skip)]
    pub label: String,
    /// When the run has several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    pub status: Status,
    pub reason: String,
    pub reached: BTreeSet<Step>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
    pub cases: Vec<CaseResult>,
    pub findings: Vec<Finding>,
    /// Whether it failed for its findings alone, which are reported by their causes.
    #[serde(skip)]
    pub failed_for_findings: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub printed: Vec<Printout>,
    #[serde(skip)]
    pub images: Vec<Image>,
    /// The command that repeats a failure or a finding.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeat: Option<String>,
    pub seconds: f64,
}

/// In seconds. `driver` and `runner` are summed over the workers.
#[derive(Serialize)]
pub struct Time {
    pub wall: f64,
    pub driver: f64,
    pub runner: f64,
}

pub struct Report<'a> {
    pub device: &'a Device,
    /// The device that references ran on, if anything was compared.
    pub reference: Option<&'a Device>,
    pub results: Vec<Record>,
    pub time: Time,
}

impl Report<'_> {
    pub fn count(&self, status: Status) -> usize {
        self.results
            .iter()
            .filter(|record| record.status == status)
            .count()
    }
}
