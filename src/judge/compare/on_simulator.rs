//! Compares two builds on the simulator. The tested module's trials are there already, so only the reference is run.

use std::rc::Rc;

use super::comparison::{Comparison, Likeness, Omission};
use super::equivalence::{self, Equivalence, SameOperations};
use super::excuses::Difference;
use super::values::{Agreement, Tolerance, agreement};
use crate::devices::simulator::hazard::Hazards;
use crate::devices::simulator::program::{Precision, Source};
use crate::devices::simulator::{self, Budget, Portion, Ran, Simulation, Unsupported};
use crate::dispatch::job::{Job, Run};
use crate::judge::journal::Journal;
use crate::scenarios::plan::Plan;
use crate::scenarios::plan::constants::described;
use crate::scenarios::stop::Stop;
use crate::scenarios::subject::Subject;
use crate::scenarios::trials::Trial;
use crate::spirv::passes::with_one_invocation;

/// For runs that no search has tried.
const BUDGET: Budget = Budget {
    turns: 1 << 16,
    group: 1 << 24,
    run: 1 << 24,
};

pub struct OnSimulator<'a> {
    pub tested: &'a Subject,
    pub reference: &'a Subject,
    /// That of the reference's module.
    pub source: &'a Source<'a>,
}

/// Both modules with one plan.
struct Round<'a> {
    plan: &'a Plan,
    jobs: [Job; 2],
    subgroup_size: u32,
    reference: Simulation,
    tolerance: Tolerance,
    /// Made when it is first needed.
    same_operations: Option<Option<SameOperations>>,
    how: String,
    comparison: Comparison,
}

impl Round<'_> {
    fn add(
        &mut self,
        run: &Run,
        ours: &Ran,
        hazards: Hazards,
        budget: Budget,
        journal: &mut Journal,
    ) -> Result<(), Stop> {
        let outcome = match equivalence::of_run(run, ours, hazards, budget, &mut self.reference) {
            Equivalence::Same => self.comparison.add(
                agreement(self.plan, run, [&ours.written; 2], self.tolerance),
                hazards,
                true,
            ),
            Equivalence::Undefined(hazard) => {
                self.comparison.leave_out(Omission::Hazardous(hazard));
                Ok(())
            }
            Equivalence::Faulty(fault) => Err(Difference::of_fault(fault)),
            Equivalence::Differs(theirs, hazards) => {
                let written = [&ours.written, &theirs];
                let mut found = agreement(self.plan, run, written, self.tolerance);
                if let Agreement::Close = found
                    && let Some(same) = self.same_operations.get_or_insert_with(|| {
                        SameOperations::of(self.jobs.each_ref(), self.subgroup_size)
                    })
                {
                    found = same.refined(
                        self.plan,
                        run,
                        written,
                        ours.portion(),
                        Budget {
                            run: u64::MAX,
                            ..budget
                        },
                    );
                }
                self.comparison.add(found, hazards, true)
            }
        };
        outcome.map_err(|difference| difference.into_stop(&self.jobs[0], run, &self.how, journal))
    }
}

impl OnSimulator<'_> {
    fn round<'p>(
        &self,
        plan: &'p Plan,
        subgroup_size: u32,
        is_alone: bool,
    ) -> Result<Round<'p>, Unsupported> {
        let partner = self
            .reference
            .partner()
            .or_else(|| plan.job.partner.clone());
        let mut jobs = [
            plan.job.without_runs(),
            Job {
                module: self.reference.module.clone(),
                partner,
                ..plan.job.without_runs()
            },
        ];
        let reference = if is_alone {
            jobs = jobs.map(|job| Job {
                module: with_one_invocation(&job.module),
                ..job
            });
            Simulation::new(&jobs[1], subgroup_size, Precision::Declared)?
        } else {
            Simulation::of(
                simulator::lower(self.source, &jobs[1], subgroup_size, Precision::Declared)?,
                &jobs[1],
            )?
        };
        let constants = described(&self.tested.variant, &plan.job);
        let constants = if constants.is_empty() {
            constants
        } else {
            format!(", with the constants {constants}")
        };
        Ok(Round {
            plan,
            jobs,
            subgroup_size,
            reference,
            tolerance: Tolerance::of(
                self.tested.usage.low_precision || self.reference.usage.low_precision,
            ),
            same_operations: None,
            how: constants
                + if is_alone {
                    ", with one invocation"
                } else {
                    ""
                },
            comparison: Comparison::default(),
        })
    }

    /// Compares on trials of the tested module.
    pub fn trials(&self, trials: &[Rc<Trial>], journal: &mut Journal) -> Result<Comparison, Stop> {
        let mut comparison = Comparison::default();
        let mut trials = Vec::from_iter(
            trials
                .iter()
                .filter(|trial| trial.scenario.precision == Precision::Declared),
        );
        while let Some(&first) = trials.first() {
            let (plan, size) = (&first.scenario.plan, first.scenario.subgroup_size);
            let is_alike = |trial: &mut &Rc<Trial>| {
                trial.scenario.subgroup_size == size
                    && trial.scenario.plan.job.constants == plan.job.constants
            };
            let alike = Vec::from_iter(trials.extract_if(.., is_alike));
            let mut round = match self.round(plan, size, false) {
                Ok(round) => round,
                Err(cause) => {
                    comparison.leave_out(Omission::ReferenceFailed(cause.to_string()));
                    continue;
                }
            };
            let mut unsettled = Vec::new();
            for trial in alike {
                let excused = round.comparison.excused;
                round.add(
                    &trial.scenario.run,
                    &trial.ran,
                    trial.log.hazards,
                    trial.budget,
                    journal,
                )?;
                unsettled.extend(
                    (round.comparison.excused > excused).then(|| trial.scenario.run.clone()),
                );
            }
            if round.comparison.depends_on_order() && self.tested.can_run_alone(plan.local_size) {
                comparison.join(self.run_both(plan, size, true, &unsettled, journal)?);
            }
            comparison.join(round.comparison);
        }
        Ok(comparison)
    }

    /// Compares on runs that no search has tried.
    pub fn runs(
        &self,
        plan: &Plan,
        subgroup_size: u32,
        runs: &[Run],
        journal: &mut Journal,
    ) -> Result<Comparison, Stop> {
        let mut comparison = self.run_both(plan, subgroup_size, false, runs, journal)?;
        if comparison.depends_on_order() && self.tested.can_run_alone(plan.local_size) {
            comparison.join(self.run_both(plan, subgroup_size, true, runs, journal)?);
        }
        Ok(comparison)
    }

    fn run_both(
        &self,
        plan: &Plan,
        subgroup_size: u32,
        is_alone: bool,
        runs: &[Run],
        journal: &mut Journal,
    ) -> Result<Comparison, Stop> {
        let both = self.round(plan, subgroup_size, is_alone).and_then(|round| {
            Ok((
                Simulation::new(&round.jobs[0], subgroup_size, Precision::Declared)?,
                round,
            ))
        });
        let (mut tested, mut round) = match both {
            Ok(both) => both,
            Err(cause) => {
                return Ok(Comparison::not_made(Omission::Unscreened(
                    cause.to_string(),
                )));
            }
        };
        for run in runs {
            let (ours, log) = tested.observed(run, Portion::Sample, BUDGET);
            round.add(run, &ours, log.hazards, BUDGET, journal)?;
        }
        journal.note_runs(true, round.comparison.verdict >= Likeness::Equal);
        Ok(round.comparison)
    }
}
