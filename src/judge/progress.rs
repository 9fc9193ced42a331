//! Keeps track of how far one variant has got.

use std::collections::BTreeSet;

use crate::dispatch::executor::Executor;
use crate::dispatch::job::{Job, Outcome};
use crate::report::{Comparison, Finding, Image, Printout, Step, Verdict, add_finding};
use crate::scenarios::inputs::Unsupported;
use crate::scenarios::subject::LoadError;

/// Why a check ended early.
#[derive(Clone, Debug)]
pub enum Stop {
    Failed(String),
    /// A finding is an error.
    Faulty(String),
    Skipped(String),
    /// The case file, the built folder or the way to the device is at fault, so no expected failure covers it.
    BadInput(String),
}

impl Stop {
    pub fn reworded(self, reword: impl Fn(String) -> String) -> Self {
        match self {
            Self::Failed(cause) => Self::Failed(reword(cause)),
            Self::Faulty(cause) => Self::Faulty(reword(cause)),
            Self::Skipped(cause) => Self::Skipped(reword(cause)),
            Self::BadInput(cause) => Self::BadInput(reword(cause)),
        }
    }
}

impl From<Unsupported> for Stop {
    fn from(cause: Unsupported) -> Self {
        Self::Skipped(cause.to_string())
    }
}

impl From<LoadError> for Stop {
    fn from(cause: LoadError) -> Self {
        Self::BadInput(cause.to_string())
    }
}

#[derive(Default)]
pub struct Progress {
    pub reached: BTreeSet<Step>,
    pub comparison: Option<Comparison>,
    /// The first job that failed, for `--artifacts`.
    pub evidence: Option<Job>,
    /// Of the first image that was wrong.
    pub images: Vec<Image>,
    /// Of each job, the first run that printed.
    pub printed: Vec<Printout>,
    pub findings: Vec<Finding>,
    pub remark: Option<String>,
    /// Why made-up inputs showed nothing.
    pub unchecked: Option<String>,
}

impl Progress {
    pub fn execute(&mut self, executor: &dyn Executor, job: &Job) -> Result<Outcome, Stop> {
        if let Some(cause) = executor.device().refuses_job(job) {
            return Err(Stop::Skipped(cause));
        }
        let mut outcome = executor.execute(job);
        if let Some(cause) = outcome.refusal.take() {
            return Err(Stop::Skipped(cause));
        }
        if let Some((run, printed)) = job
            .runs
            .iter()
            .zip(&outcome.printed)
            .find(|(_, printed)| printed.asked_bytes > 0)
        {
            self.printed.push(Printout {
                entry: job.entry.clone(),
                run: run.label.clone(),
                printed: printed.clone(),
            });
            self.reached.insert(Step::Wrote);
        }
        let steps = [
            (Step::Created, outcome.created),
            (Step::Ran, !outcome.runs.is_empty()),
            (Step::Wrote, outcome.wrote()),
        ];
        self.reached.extend(
            steps
                .into_iter()
                .filter(|(_, done)| *done)
                .map(|(step, _)| step),
        );
        let Some(cause) = outcome.failure() else {
            return Ok(outcome);
        };
        self.keep(job.clone());
        Err(if outcome.is_unreached {
            Stop::BadInput(cause)
        } else {
            Stop::Failed(cause)
        })
    }

    pub fn found(&mut self, findings: Vec<Finding>) {
        findings
            .into_iter()
            .for_each(|finding| add_finding(&mut self.findings, finding));
    }

    pub fn keep(&mut self, job: Job) {
        self.evidence.get_or_insert(job);
    }

    pub fn keep_images(&mut self, images: Vec<Image>) {
        if self.images.is_empty() {
            self.images = images;
        }
    }

    pub fn compared(&mut self, comparison: Comparison) {
        if comparison.verdict >= Verdict::Equal {
            self.reached.insert(Step::Compared);
        }
        self.comparison.get_or_insert_default().join(comparison);
    }
}
