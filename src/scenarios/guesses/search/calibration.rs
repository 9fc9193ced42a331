//! Finds values for what only the host knows: the workgroup size, and constants that have no usable default. The
//! search goes on with those at which the shader behaves best, and the faults of the others are kept too.

use std::rc::Rc;

use super::state::Search;
use crate::devices::simulator::observers::{Cause, Fault};
use crate::devices::simulator::program::{Precision, Program};
use crate::scenarios::guesses::{Guess, constants, workgroup};
use crate::scenarios::plan::Plan;
use crate::scenarios::stop::Stop;
use crate::scenarios::trials::{Nature, Pipeline, Standing, Trial, Workbench};

/// What a loop that does not end counts for, in faults. It keeps a run from the code in which the faults are.
const STUCK: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Constants {
    Usable,
    Invented,
    /// The shader divides by zero with its defaults, and with every guess.
    Lacking,
}

/// `plan`, or the first one near it that can be lowered. Defaults may leave an array empty.
pub fn runnable(
    bench: &Workbench,
    plan: Plan,
    subgroup_size: u32,
) -> Result<(Plan, Program), Stop> {
    let lower = |plan: &Plan| bench.lower(plan, subgroup_size, Precision::Declared);
    let stop = match lower(&plan) {
        Ok(program) => return Ok((plan, program)),
        Err(stop) => stop,
    };
    let mut others = constants::rescaled(bench, &plan)
        .into_iter()
        .chain(constants::raised(bench, &plan, |_| true));
    others
        .find_map(|other| lower(&other).ok().map(|program| (other, program)))
        .ok_or(stop)
}

/// A pipeline that has been tried.
struct Candidate<'a> {
    pipeline: Pipeline<'a>,
    trials: Vec<Rc<Trial>>,
    misfits: usize,
    standing: Standing,
}

/// The faults that a wrong size causes. A race does not count, since a small group could hide a real one.
fn misfits(trial: &Trial) -> usize {
    let faults = &trial.log.faults;
    let derails = |fault: &Fault| {
        matches!(
            fault.cause,
            Cause::DivisionByZero { .. } | Cause::DivergentBarrier { .. }
        )
    };
    let end = faults
        .iter()
        .position(derails)
        .map_or(faults.len(), |first| first + 1);
    let counts =
        |fault: &&Fault| Nature::of(fault.cause).is_telling() && fault.cause.race().is_none();
    faults[..end].iter().filter(counts).count() + usize::from(trial.ran.stopped.is_some()) * STUCK
}

impl<'a> Search<'a> {
    /// `program` is that of `plan`.
    pub(super) fn calibrate(
        &mut self,
        plan: &Plan,
        program: &Program,
    ) -> Result<(Pipeline<'a>, Constants), Stop> {
        let first = self.with_best_workgroup(plan, program)?;
        if !constants::has_free_numbers(self.bench, plan) || !self.lacks_constants(&first)? {
            return Ok((first, Constants::Usable));
        }
        self.sightings.doubt_all();
        for guess in constants::guesses(self.bench, plan) {
            if let Ok(pipeline) = self.with_best_workgroup(&guess, program)
                && !self.lacks_constants(&pipeline)?
            {
                return Ok((pipeline, Constants::Invented));
            }
        }
        Ok((first, Constants::Lacking))
    }

    /// Whether it divides by a zero that comes from constants alone.
    fn lacks_constants(&mut self, pipeline: &Pipeline) -> Result<bool, Stop> {
        let program = self.bench.lower(
            &pipeline.plan,
            pipeline.program().subgroup_size,
            Precision::Declared,
        )?;
        let fixed = constants::fixed_divisions(&program);
        if fixed.is_empty() {
            return Ok(false);
        }
        let trial = self.run(
            &mut Pipeline::new(self.bench, &pipeline.plan, program)?,
            &Guess::usual()[0],
        )?;
        let is_fixed = |fault: &Fault| {
            matches!(fault.cause, Cause::DivisionByZero { .. }) && fixed.contains(&fault.at.site)
        };
        Ok(trial.log.faults.iter().any(is_fixed))
    }

    /// It stops once there are `enough` misfits.
    fn tried(
        &mut self,
        mut pipeline: Pipeline<'a>,
        standing: Standing,
        enough: usize,
    ) -> Result<Candidate<'a>, Stop> {
        let [round, _, long, ..] = Guess::usual();
        let (mut trials, mut count) = (Vec::new(), 0);
        // Most candidates lose in their first workgroup.
        let rounds = [Self::glance, Self::run];
        for run in &rounds[usize::from(enough == usize::MAX)..] {
            if count >= enough {
                break;
            }
            (trials, count) = (Vec::new(), 0);
            for guess in [&round, &long] {
                if count < enough {
                    let trial = run(self, &mut pipeline, guess)?;
                    count += misfits(&trial);
                    trials.push(trial);
                }
            }
        }
        Ok(Candidate {
            pipeline,
            trials,
            misfits: count,
            standing,
        })
    }

    fn with_best_workgroup(
        &mut self,
        plan: &Plan,
        program: &Program,
    ) -> Result<Pipeline<'a>, Stop> {
        let bench = self.bench;
        let pipeline =
            |plan: &Plan| bench.pipeline(plan, program.subgroup_size, Precision::Declared);
        let mut plans = workgroup::candidates(bench, plan, program);
        if !program.shared.is_empty() {
            plans.extend(constants::rescaled(bench, &plans[0]));
        }
        let first = pipeline(&plans[0])?;
        if plans.len() == 1 || (program.shared.is_empty() && !program.uses_subgroups) {
            return Ok(first);
        }
        let is_authors = plans[0].job.constants == plan.job.constants;
        let mut best = self.tried(
            first,
            if is_authors {
                Standing::Defaults
            } else {
                Standing::Rejected
            },
            usize::MAX,
        )?;
        for plan in &plans[1..] {
            if best.misfits > 0
                && let Ok(pipeline) = pipeline(plan)
            {
                let mut other = self.tried(pipeline, Standing::Rejected, best.misfits)?;
                if other.misfits < best.misfits {
                    std::mem::swap(&mut best, &mut other);
                }
                for trial in &other.trials {
                    self.sightings.add(&other.pipeline, trial, other.standing);
                }
            }
        }
        Ok(best.pipeline)
    }
}
