//! Runs a case on one variant, and checks what came out.

use std::rc::Rc;

use super::compare::values::{Mismatches, place, shown};
use super::examination::Examination;
use super::finding::Severity;
use super::journal::Journal;
use super::record::Step;
use super::side::Side;
use super::thumbnail::Thumbnail;
use crate::devices::simulator::hazard::Hazard;
use crate::devices::simulator::machine::Spent;
use crate::devices::simulator::observers::{Cause, Fault};
use crate::devices::simulator::program::Precision;
use crate::devices::simulator::{Budget, CASE_BUDGET, Portion};
use crate::dispatch::data::Contents;
use crate::dispatch::job::{Work, Written};
use crate::judge::suspects;
use crate::manifest::target::Stage;
use crate::scenarios::cases::{self, Bound, Case, Expectation};
use crate::scenarios::guesses::{constants, varied, with_positive};
use crate::scenarios::plan::Plan;
use crate::scenarios::scenario::{Aspect, Origin};
use crate::scenarios::stop::{Gap, Stop};
use crate::scenarios::subject::Subject;
use crate::scenarios::trials::{Pipeline, Sighting, Sightings, SizePair, Standing, Trial};

/// About a second. A case's author vouches for what comes after that.
const SCREENING_BUDGET: Budget = Budget {
    group: 1 << 29,
    run: 1 << 29,
    ..CASE_BUDGET
};
/// A shape whose dispatch takes more than this has a sample of its workgroups run.
const SHAPE_BUDGET: Budget = Budget {
    run: 1 << 28,
    ..CASE_BUDGET
};

/// How much of a case the simulator is to look at.
#[derive(Clone, Copy, PartialEq)]
enum Depth {
    /// Only what could hang or crash a device.
    Screening,
    /// Everything, in a sample of the workgroups if they are many.
    Shape,
    Whole,
}

impl Examination<'_> {
    /// Gives the plan that ran. Unless `inspects_shapes`, the simulator only keeps the device from harm.
    pub fn case(&mut self, case: &Case, side: Side, inspects_shapes: bool) -> Result<Plan, Stop> {
        let (subject, bound) =
            cases::bound(case, side.subject, side.device(), self.tester.evaluator)?;
        let side = Side {
            subject: &subject,
            ..side
        };
        self.journal.note_lengths(&bound.plan);
        let job = &bound.plan.job;
        let depth = match case.has_expectations() {
            true if side.on_simulator() => Some(Depth::Whole),
            false if inspects_shapes => Some(Depth::Shape),
            _ => side.is_fragile().then_some(Depth::Screening),
        };
        let trial = match depth.map(|depth| self.inspect(side, &bound, depth)) {
            // A case's author vouches for its inputs where the simulator cannot run them.
            Some(Err(Stop::Unchecked(..))) if depth == Some(Depth::Screening) => None,
            other => other.transpose()?,
        };
        if let Some(error) = self
            .judged
            .findings
            .iter()
            .find(|finding| finding.severity == Severity::Error && !finding.is_accepted())
        {
            self.journal.keep(job.clone());
            return match side.is_fragile() {
                true => Err(Stop::Failed(format!(
                    "its inputs were not sent to the device: {}",
                    error.headline()
                ))),
                false => Ok(bound.plan),
            };
        }
        let hazard = trial
            .as_ref()
            .and_then(|trial| trial.log.hazards.forbidding(true));
        if let Some(hazard) = hazard.filter(|_| side.is_fragile() && bound.origins.has_guesses()) {
            return Err(Stop::Unchecked(
                Gap::NeedsInputs,
                format!("the contents that were guessed for it cause {hazard}"),
            ));
        }
        if let Some(trial) = trial.as_ref().filter(|_| depth != Some(Depth::Screening)) {
            self.note_end(case, trial)?;
        }
        // The simulator's addresses and its printf buffer are no results, and the device takes them out.
        let simulated = trial.as_ref().filter(|_| {
            side.on_simulator()
                && job.runtime.printf.is_none()
                && (job.addresses.is_empty() || !case.has_expectations())
        });
        let (written, printed) = match simulated {
            Some(trial) => {
                self.journal.note_runs(true, trial.ran.has_written);
                (trial.ran.written.clone(), None)
            }
            None => {
                let mut outcome = self.journal.execute(side.executor, job)?;
                (outcome.runs.swap_remove(0), outcome.printed.pop())
            }
        };
        let mismatches = bound
            .expectations
            .iter()
            .filter_map(|expected| mismatch(&bound, expected, &written, self.journal));
        let reports = Vec::from_iter(
            mismatches.chain(
                case.prints
                    .as_ref()
                    .and_then(|prints| prints.mismatch(printed.as_ref())),
            ),
        );
        self.journal
            .reached
            .extend(case.has_expectations().then_some(Step::Checked));
        if !reports.is_empty() {
            self.journal.keep(job.clone());
            return Err(Stop::Failed(reports.join("\n")));
        }
        if let Some(trial) = trial.filter(|_| depth == Some(Depth::Shape) && case.generated) {
            self.compare_shape(side, &bound.plan, &trial)?;
        }
        Ok(bound.plan)
    }

    fn note_end(&mut self, case: &Case, trial: &Trial) -> Result<(), Stop> {
        if let (Some(sample), Work::Grid(counts)) = (trial.ran.sample(), &trial.scenario.run.work) {
            let all: u64 = counts.iter().copied().map(u64::from).product();
            self.journal.remark(format!(
                "case `{}` was checked on {} of its {all} workgroups: the corners, and a sample",
                case.name,
                sample.len()
            ));
        }
        match trial.ran.stopped {
            Some(Spent::Group) => Err(Stop::Unchecked(
                Gap::Budget,
                "a workgroup did not end within the simulator's budget of steps".into(),
            )),
            Some(Spent::Run) => Err(Stop::Unchecked(
                Gap::Budget,
                "the dispatch is too large for the simulator's budget of steps".into(),
            )),
            None => Ok(()),
        }
    }

    /// Looks for faults in each stage, and gives the trial of the last.
    fn inspect(&mut self, side: Side, bound: &Bound, depth: Depth) -> Result<Rc<Trial>, Stop> {
        let plan = &bound.plan;
        if let (Some(vertex), Some(job)) = (side.subject.earlier.first(), plan.job.for_partner()) {
            self.inspect_stage(
                vertex,
                &Plan {
                    job,
                    ..plan.clone()
                },
                bound,
                side.subgroup_size(),
                depth,
            )?;
        }
        self.inspect_stage(side.subject, plan, bound, side.subgroup_size(), depth)
    }

    fn inspect_stage(
        &mut self,
        subject: &Subject,
        plan: &Plan,
        bound: &Bound,
        subgroup_size: u32,
        depth: Depth,
    ) -> Result<Rc<Trial>, Stop> {
        let origins = bound.origins;
        self.on_workbench(subject, subgroup_size, |examination, bench| {
            let mut pipeline = bench.pipeline(plan, subgroup_size, Precision::Declared)?;
            pipeline.simulation.is_strict = depth == Depth::Screening;
            let (portion, budget) = match depth {
                Depth::Screening => (Portion::Sample, SCREENING_BUDGET),
                Depth::Shape => (Portion::Sample, SHAPE_BUDGET),
                Depth::Whole => (Portion::Whole, CASE_BUDGET),
            };
            let trial = pipeline.run(plan.job.runs[0].clone(), origins, portion, budget);
            let mut sightings = Sightings::default();
            let mut pairs = Vec::new();
            if depth == Depth::Screening {
                sightings.add_some(&pipeline, &trial, standing(&trial), |fault| {
                    harms_a_device(fault, &trial)
                });
            } else {
                add_real(&pipeline, &trial, &mut sightings, |_| true)?;
                if trial.ran.stopped.is_none() {
                    pairs = try_other_devices(&pipeline, &trial, &mut sightings)?;
                }
            }
            let (mut last, mut guessed) = (trial.clone(), bound.unknown.clone());
            if let Some((run, open)) = varied(plan, &trial.scenario.run)
                .filter(|_| depth == Depth::Shape && trial.ran.stopped.is_none())
            {
                let origins = origins.with(Aspect::Data, Origin::Guessed);
                last = pipeline.run(run, origins, trial.ran.portion(), budget_beside(&trial));
                sightings.add(&pipeline, &last, Standing::Plausible);
                guessed.extend(open);
            }
            if depth != Depth::Screening && !guessed.is_empty() {
                try_positive_data(&mut pipeline, &last, &guessed, &mut sightings);
            }
            let mut all = sightings.finish(bench);
            if depth == Depth::Shape {
                all.extend(unwritten_outputs(&mut pipeline, &trial));
            }
            // A program's fragment stage need not use all that it is given.
            if plan.job.stage == Stage::Vertex && plan.job.has_real_partner() {
                for sighting in all.iter_mut().filter(|sighting| sighting.is_unset_output) {
                    sighting.evidence.is_undefined = false;
                }
            }
            examination.judge(bench, all, &pairs);
            if depth != Depth::Screening {
                examination.try_shipped(bench, std::slice::from_ref(&trial))?;
            }
            Ok(trial)
        })
    }
}

fn standing(trial: &Trial) -> Standing {
    if trial.scenario.origins.has_guesses() {
        Standing::Plausible
    } else {
        Standing::Given
    }
}

/// Adds the wanted faults, but for an overflow that has made no difference to the results.
fn add_real(
    pipeline: &Pipeline,
    trial: &Rc<Trial>,
    sightings: &mut Sightings,
    is_wanted: impl Fn(&Fault) -> bool,
) -> Result<(), Stop> {
    let is_hidden = |fault: &Fault| matches!(fault.cause, Cause::HiddenOverflow(_));
    let matters = trial.log.faults.iter().any(is_hidden) && pipeline.true_results(trial)?.differ;
    sightings.add_some(pipeline, trial, standing(trial), |fault| {
        is_wanted(fault) && (matters || !is_hidden(fault))
    });
    Ok(())
}

/// A root or a logarithm of data that was only guessed to be negative is no fault of the shader.
fn try_positive_data(
    pipeline: &mut Pipeline,
    trial: &Trial,
    guessed: &[usize],
    sightings: &mut Sightings,
) {
    let is_outside_a_domain = |fault: &Fault| matches!(fault.cause, Cause::UndefinedResult(_));
    if trial.log.faults.iter().any(is_outside_a_domain) {
        let run = with_positive(&pipeline.plan, &trial.scenario.run, guessed);
        let (origins, portion) = (trial.scenario.origins, trial.ran.portion());
        sightings.add_witness(&pipeline.run(run, origins, portion, budget_beside(trial)));
    }
}

/// Of the outputs whose sizes a shape gives, and that the shader never reads.
fn unwritten_outputs(pipeline: &mut Pipeline, trial: &Trial) -> Vec<Sighting> {
    let mut run = trial.scenario.run.clone();
    let plan = pipeline.plan.clone();
    let is_whole = trial.ran.stopped.is_none()
        && trial.ran.sample().is_none()
        && plan.job.stage.has_workgroups();
    let outputs = Vec::from_iter((0..run.contents.len()).filter(|&index| {
        is_whole
            && plan.parts[index].is_counted
            && plan.parts[index].is_touched
            && run.contents[index] == Contents::marked()
    }));
    if outputs.is_empty() {
        return Vec::new();
    }
    for &index in &outputs {
        run.contents[index] = Contents::default();
    }
    let zeroed = pipeline.run(
        run,
        trial.scenario.origins,
        Portion::Whole,
        budget_beside(trial),
    );
    outputs
        .into_iter()
        .filter_map(|index| suspects::unwritten(pipeline, [trial, &zeroed], index))
        .collect()
}

fn harms_a_device(fault: &Fault, trial: &Trial) -> bool {
    match fault.cause {
        Cause::DivisionByZero { .. }
        | Cause::FixedIndex { .. }
        | Cause::DivergentBarrier { .. } => true,
        Cause::PastResource(_) | Cause::BeforeResource(_) => {
            trial.log.hazards.has(Hazard::StrayAddress)
        }
        _ => false,
    }
}

/// With other values a loop may never end, and that must not take a minute each time.
fn budget_beside(trial: &Trial) -> Budget {
    let most = trial
        .ran
        .cost
        .saturating_mul(64)
        .clamp(1 << 26, CASE_BUDGET.run);
    Budget {
        group: most.min(CASE_BUDGET.group),
        run: most,
        ..CASE_BUDGET
    }
}

/// Runs the same inputs with `mediump` at 16 bits, in another order, and with the other subgroup sizes.
fn try_other_devices(
    pipeline: &Pipeline,
    trial: &Rc<Trial>,
    sightings: &mut Sightings,
) -> Result<Vec<SizePair>, Stop> {
    let again = |other: &mut Pipeline| {
        other.run(
            trial.scenario.run.clone(),
            trial.scenario.origins,
            trial.ran.portion(),
            budget_beside(trial),
        )
    };
    if pipeline.bench.has_relaxed_precision() {
        let mut relaxed = pipeline.with(pipeline.program().subgroup_size, Precision::Relaxed)?;
        let theirs = again(&mut relaxed);
        add_real(&relaxed, &theirs, sightings, |fault| {
            fault.cause.is_non_finite()
        })?;
    }
    if let Some((other, theirs)) = pipeline.reversed(trial)? {
        add_real(&other, &theirs, sightings, |_| true)?;
    }
    let mut pairs = Vec::new();
    for size in pipeline.other_subgroup_sizes().into_iter().filter(|_| {
        !constants::tell_of_subgroups(
            pipeline.bench,
            &pipeline.plan,
            pipeline.program().subgroup_size,
        )
    }) {
        if let Ok(mut other) = pipeline.with(size, Precision::Declared) {
            let theirs = again(&mut other);
            add_real(&other, &theirs, sightings, |_| true)?;
            pairs.push(pipeline.pair_with(&other, [trial.clone(), theirs]));
        }
    }
    Ok(pairs)
}

fn mismatch(
    bound: &Bound,
    expected: &Expectation,
    written: &Written,
    journal: &mut Journal,
) -> Option<String> {
    let (job, index) = (&bound.plan.job, expected.resource);
    let (resource, before) = (&job.resources[index], &job.runs[0].contents[index]);
    let (bytes, marked) = (
        before.after(resource.size, &written[index]),
        *before == Contents::marked(),
    );
    let mut mismatches = Mismatches::new();
    for (number, &(offset, scalar, value)) in expected.values.iter().enumerate() {
        if !bound
            .tolerance
            .accepts(scalar, value, scalar.read(&bytes[offset..]))
        {
            mismatches.add(number, || {
                let place = place(&expected.name, resource, &bound.plan.parts[index], number);
                format!(
                    "{place}: expected {}, got {}",
                    scalar.stored(value),
                    shown(scalar, &bytes[offset..], marked)
                )
            });
        }
    }
    let report = mismatches.report(&expected.name, expected.values.len())?;
    let mut right = bytes.to_vec();
    for &(offset, scalar, value) in &expected.values {
        scalar.write(value, &mut right[offset..]);
    }
    journal.keep_images(Thumbnail::of_mismatch(
        resource,
        &bound.plan.parts[index],
        [("got", &bytes), ("expected", &right)],
        &mismatches.numbers,
    ));
    Some(report)
}
