//! Keeps track of how far one variant has got.

use std::collections::{BTreeMap, BTreeSet};

use super::compare::{Comparison, Likeness};
use super::lines::Line;
use super::record::{Printout, Step};
use super::thumbnail::Thumbnail;
use crate::dispatch::device::DeviceKind;
use crate::dispatch::executor::Executor;
use crate::dispatch::job::{Job, Kind, Outcome};
use crate::scenarios::plan::Plan;
use crate::scenarios::stop::{Gap, Stop};
use crate::spirv::specialised::has_empty_array;

/// For one variant. Each takes up to 300 kB of a page.
const MOST_WRONG_IMAGES: usize = 8;

#[derive(Default)]
pub struct Journal {
    pub reached: BTreeSet<Step>,
    pub comparison: Option<Comparison>,
    /// The first job that failed, for `--artifacts`.
    pub failed_job: Option<Job>,
    /// Of the wrong images of the check that is under way.
    pub images: Vec<Thumbnail>,
    /// How many wrong images have been kept, over all checks.
    pub wrong_images: usize,
    /// Of each job, the first run that printed.
    pub printed: Vec<Printout>,
    pub remarks: Vec<String>,
    /// For each use of the simulator, the lines that have code, and whether it reached them.
    pub coverage: Vec<(Line, bool)>,
    /// For each buffer of open length that the shader uses, whether some case has given that length.
    pub known_lengths: BTreeMap<String, bool>,
}

/// Why a job may not be sent to a device.
pub fn obstacle(executor: &dyn Executor, job: &Job) -> Option<Stop> {
    let device = executor.device();
    if device.kind != DeviceKind::Simulator && has_empty_array(&job.module, &job.constants) {
        let cause = "its specialisation constants leave an array with no element; declare those that ship, or give them in a case";
        return Some(Stop::Unchecked(Gap::NeedsInputs, cause.into()));
    } else if device.kind == DeviceKind::Lavapipe
        && job.enabled.features.contains("shaderResourceResidency")
    {
        let cause = "the runner makes no sparse image, and lavapipe crashes when asked for the residency of any other";
        return Some(Stop::Unchecked(Gap::Unsupported, cause.into()));
    }
    device.refuses_job(job).map(Stop::Skipped)
}

impl Journal {
    pub fn execute(&mut self, executor: &dyn Executor, job: &Job) -> Result<Outcome, Stop> {
        obstacle(executor, job).map_or(Ok(()), Err)?;
        let mut outcome = executor.execute(job);
        match outcome.refusal.take() {
            Some(cause) if executor.device().kind == DeviceKind::Simulator => {
                return Err(Stop::Unchecked(Gap::Unsupported, cause));
            }
            Some(cause) => return Err(Stop::Skipped(cause)),
            None => {}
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
        self.reached
            .extend(outcome.created.then_some(Step::Created));
        self.note_runs(!outcome.runs.is_empty(), outcome.wrote());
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

    /// An array of descriptors counts as one buffer, since a host need not bind all of it.
    pub fn note_lengths(&mut self, of_case: &Plan) {
        for (resource, part) in of_case.job.resources.iter().zip(&of_case.parts) {
            if matches!(resource.kind, Kind::Buffer)
                && part.is_touched
                && part.shape.open().is_some()
            {
                let name = resource.name.split('[').next().unwrap_or_default();
                *self.known_lengths.entry(name.into()).or_default() |= resource.is_exact;
            }
        }
    }

    pub fn note_runs(&mut self, ran: bool, wrote: bool) {
        self.reached
            .extend([Step::Created, Step::Ran].into_iter().filter(|_| ran));
        self.reached.extend(wrote.then_some(Step::Wrote));
    }

    pub fn remark(&mut self, remark: String) {
        if !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
    }

    pub fn keep(&mut self, job: Job) {
        self.failed_job.get_or_insert(job);
    }

    pub fn keep_images(&mut self, images: Vec<Thumbnail>) {
        if !images.is_empty() && self.wrong_images < MOST_WRONG_IMAGES {
            self.wrong_images += 1;
            self.images.extend(images);
        }
    }

    pub fn compared(&mut self, comparison: Comparison) {
        if comparison.verdict >= Likeness::Equal {
            self.reached.insert(Step::Compared);
        }
        self.comparison.get_or_insert_default().join(comparison);
    }
}
