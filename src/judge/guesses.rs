//! Runs a variant on guessed inputs, and compares it with its reference.

use std::ptr;
use std::rc::Rc;

use super::compare::{Comparison, Likeness, Omission, OnDrivers, OnSimulator, screen};
use super::examination::Examination;
use super::record::Step;
use super::side::Side;
use crate::devices::simulator::hazard::Hazard;
use crate::devices::simulator::program::Source;
use crate::dispatch::data::Format;
use crate::dispatch::device::FormatUse;
use crate::dispatch::job::{Job, Run, Work};
use crate::manifest::EntryPoint;
use crate::scenarios::guesses::{Generator, Guess, Search};
use crate::scenarios::plan::Plan;
use crate::scenarios::plan::constants::specialised;
use crate::scenarios::stop::{Gap, Stop};
use crate::scenarios::subject::Subject;
use crate::scenarios::trials::{Trial, Workbench};

fn runs_in_turn(plan: &Plan, guesses: impl IntoIterator<Item = Guess>) -> Vec<Run> {
    let mut generator = Generator::new(plan, None);
    guesses
        .into_iter()
        .map(|guess| generator.run_in_turn(plan, &guess))
        .collect()
}

/// The trial's run with its workgroups one after another, so that none races with another.
fn in_turn(trial: &Trial) -> Run {
    let mut run = trial.scenario.run.clone();
    if let Work::Grid(counts) = run.work {
        run.work = Work::Groups(trial.ran.groups(counts));
    }
    run
}

impl Examination<'_> {
    pub fn guesses(&mut self, side: Side, entry: &EntryPoint) -> Result<(), Stop> {
        let mut plan = Plan::new(side.subject, entry)?;
        let has_depth = [side.executor]
            .into_iter()
            .chain(self.tester.reference_executor)
            .all(|executor| {
                let formats = &executor.device().formats;
                formats
                    .get(&Format::DEPTH)
                    .is_none_or(|uses| uses.contains(&FormatUse::DepthAttachment))
            });
        let as_planned = plan.clone();
        plan.show_all_outputs(entry, has_depth)?;
        if !side.on_simulator() {
            if let Some(obstacle) = plan.obstacle_for_drivers {
                return Err(obstacle.into());
            }
            suit_matrices(&mut plan, side, entry);
            if let Some(cause) = side
                .device()
                .refuses(&specialised(&side.subject.variant, &plan.job))
            {
                return Err(Stop::Skipped(cause));
            }
        }
        if let Some(obstacle) = &plan.obstacle {
            self.journal.execute(side.executor, &plan.job)?;
            return Err(Stop::Unchecked(
                Gap::Unsupported,
                format!("created, but not run: {obstacle}"),
            ));
        }
        let reference = self.reference(side.subject, entry, &as_planned)?;
        let reference = reference
            .as_ref()
            .zip(self.tester.reference_executor)
            .map(|(subject, executor)| Side { executor, subject });
        if side.on_simulator() {
            self.search(side, reference, &plan)
        } else {
            self.on_driver(side, reference, &plan)
        }
    }

    /// Looks for faults with the simulator.
    fn search(&mut self, side: Side, reference: Option<Side>, plan: &Plan) -> Result<(), Stop> {
        self.on_workbench(side.subject, side.subgroup_size(), |examination, bench| {
            let mut search = Search::of(bench, plan)?;
            examination.judge(bench, search.sightings.finish(bench), &search.size_pairs);

            examination.journal.reached.insert(Step::Created);
            examination
                .journal
                .note_runs(search.has_ended_once(), search.has_written());
            for trial in search
                .kept
                .iter()
                .filter(|_| plan.job.runtime.printf.is_some())
            {
                let job = Job {
                    runs: vec![in_turn(trial)],
                    ..trial.scenario.plan.job.clone()
                };
                if examination
                    .journal
                    .execute(side.executor, &job)?
                    .printed
                    .iter()
                    .any(|printed| printed.asked_bytes > 0)
                {
                    break;
                }
            }
            if let Some(reference) = reference {
                examination.compare(side, reference, plan, &mut search)?;
            }
            examination.try_shipped(bench, &search.kept)?;
            search.stop.map_or(Ok(()), Err)
        })
    }

    fn compare(
        &mut self,
        side: Side,
        reference: Side,
        plan: &Plan,
        search: &mut Search,
    ) -> Result<(), Stop> {
        let theirs = match Workbench::new(reference.subject, side.subgroup_size(), false) {
            Ok(theirs) => theirs,
            Err(Stop::Unchecked(_, cause)) => {
                self.journal
                    .compared(Comparison::not_made(Omission::Unscreened(cause)));
                return Ok(());
            }
            Err(stop) => return Err(stop),
        };
        search.widen(&theirs);
        let comparison = if reference.on_simulator() {
            let both = OnSimulator {
                tested: side.subject,
                reference: reference.subject,
                source: &theirs.source,
            };
            let mut comparison = both.trials(&search.trials, self.journal)?;
            if comparison.verdict == Likeness::NotMade {
                comparison.join(both.runs(
                    plan,
                    side.subgroup_size(),
                    &runs_in_turn(plan, Guess::scattered()),
                    self.journal,
                )?);
            }
            comparison
        } else {
            self.with_drivers(
                &OnDrivers {
                    tested: side,
                    reference: Some(reference),
                },
                plan,
                &search.kept,
            )?
        };
        self.journal.compared(comparison);
        Ok(())
    }

    fn on_driver(&mut self, side: Side, reference: Option<Side>, plan: &Plan) -> Result<(), Stop> {
        if !side.on_lavapipe() {
            self.journal.execute(side.executor, &plan.job)?;
        } else {
            let has_written = self.as_built(side, plan, Guess::harmless().into())?
                || self.as_built(side, plan, vec![Guess::larger()])?;
            if has_written && reference.is_none() {
                return Ok(());
            }
        }
        let bench = Workbench::new(side.subject, side.subgroup_size(), false).ok();
        let mut search = bench
            .as_ref()
            .and_then(|bench| Search::of(bench, plan).ok());
        if let (Some(search), Some(Ok(theirs))) = (
            &mut search,
            reference
                .map(|reference| Workbench::new(reference.subject, side.subgroup_size(), false)),
        ) {
            search.widen(&theirs);
        }
        let kept = search.map(|search| search.kept).unwrap_or_default();
        let comparison = self.with_drivers(
            &OnDrivers {
                tested: side,
                reference,
            },
            plan,
            &kept,
        )?;
        let cause = comparison.omissions();
        if reference.is_some() {
            self.journal.compared(comparison);
        }
        match self.journal.reached.contains(&Step::Ran) {
            true => Ok(()),
            false => Err(Stop::Unchecked(
                Gap::Unsupported,
                format!("created, but not run: {cause}"),
            )),
        }
    }

    /// Runs the module as it was built, and gives whether it wrote anything. Lavapipe takes any index but one past an
    /// array of descriptors or a buffer address, and a comparison will judge a loop that does not end. So only those
    /// are screened for.
    fn as_built(&mut self, side: Side, plan: &Plan, guesses: Vec<Guess>) -> Result<bool, Stop> {
        let mut job = Job {
            runs: runs_in_turn(plan, guesses),
            ..plan.job.clone()
        };
        let follows_addresses = side.subject.usage.follows_addresses;
        let avoided = [
            (Hazard::StrayAddress, follows_addresses),
            (
                Hazard::IndexOutOfRange,
                job.slots.iter().any(|slot| slot.resources.len() > 1),
            ),
            (Hazard::LongLoop, self.tester.reference_executor.is_some()),
        ];
        let avoided = Vec::from_iter(
            avoided
                .into_iter()
                .filter(|&(_, applies)| applies)
                .map(|(hazard, _)| hazard),
        );
        if !avoided.is_empty()
            && let Ok(screenings) = screen(&job, side.subgroup_size())
        {
            let mut is_safe = screenings
                .iter()
                .map(|seen| !avoided.iter().any(|&hazard| seen.hazards.has(hazard)));
            job.runs.retain(|_| is_safe.next() == Some(true));
        } else if follows_addresses {
            job.runs.clear();
        }
        let outcome = self.journal.execute(side.executor, &job)?;
        Ok(outcome.wrote()
            || outcome
                .printed
                .iter()
                .any(|printed| printed.asked_bytes > 0))
    }

    /// Runs scattered guesses with the plan's own constants, and then the trials of a search, with a pipeline for each
    /// set of constants. With no reference, it stops once something is written.
    fn with_drivers(
        &mut self,
        drivers: &OnDrivers,
        plan: &Plan,
        kept: &[Rc<Trial>],
    ) -> Result<Comparison, Stop> {
        let mut groups = vec![(plan, runs_in_turn(plan, Guess::scattered()))];
        for trial in kept {
            let own = &*trial.scenario.plan;
            match groups
                .iter_mut()
                .find(|(plan, _)| plan.job.constants == own.job.constants)
            {
                Some((_, runs)) => runs.push(in_turn(trial)),
                None if drivers.can_run(own) => groups.push((own, vec![in_turn(trial)])),
                None => {}
            }
        }
        let mut comparison = Comparison::default();
        for (number, (plan, runs)) in groups.iter().enumerate() {
            if number == 0
                || drivers.reference.is_some()
                || !self.journal.reached.contains(&Step::Wrote)
            {
                comparison.join(drivers.run(plan, runs, self.journal)?);
            }
        }
        Ok(comparison)
    }

    /// Compares on the run of a shape, of which `trial` is the simulator's.
    pub fn compare_shape(
        &mut self,
        side: Side,
        plan: &Plan,
        trial: &Rc<Trial>,
    ) -> Result<(), Stop> {
        let Some(executor) = self.tester.reference_executor else {
            return Ok(());
        };
        let mut entries = side.subject.variant.interface.entry_points.iter();
        let Some(entry) = entries.find(|entry| entry.name == plan.job.entry) else {
            return Ok(());
        };
        let Some(subject) =
            &self.reference(side.subject, entry, &Plan::new(side.subject, entry)?)?
        else {
            return Ok(());
        };
        let reference = Side { executor, subject };
        let comparison = if side.on_simulator() && reference.on_simulator() {
            let source = &Source::of(&subject.module)?;
            OnSimulator {
                tested: side.subject,
                reference: subject,
                source,
            }
            .trials(std::slice::from_ref(trial), self.journal)?
        } else {
            OnDrivers {
                tested: side,
                reference: Some(reference),
            }
            .run(plan, &plan.job.runs, self.journal)?
        };
        self.journal.compared(comparison);
        Ok(())
    }

    /// The module to compare with. If there is none, the journal says why.
    fn reference(
        &mut self,
        subject: &Subject,
        entry: &EntryPoint,
        plan: &Plan,
    ) -> Result<Option<Subject>, Stop> {
        let Some(executor) = self.tester.reference_executor else {
            return Ok(None);
        };
        let reference = match self
            .tester
            .others
            .map(|others| others.find(&subject.variant.name))
        {
            None => Some(subject.clone()),
            Some(None) => None,
            Some(Some((variant, stored))) => {
                let other = subject
                    .spec_set
                    .iter()
                    .fold(Subject::load(variant, stored)?, Subject::with_set);
                let other = other.for_entry(&entry.name).into_owned();
                let size = subject
                    .variant
                    .required_subgroup_size
                    .filter(|_| other.variant.required_subgroup_size.is_none());
                Some(size.map_or(other.clone(), |size| other.requiring(size)))
            }
        };
        let instead = match &reference {
            None => Some(Comparison::not_made(Omission::NoReference)),
            Some(reference)
                if ptr::addr_eq(executor, self.tester.executor)
                    && reference.has_same_code(subject) =>
            {
                Some(Comparison {
                    verdict: Likeness::SameModule,
                    ..Comparison::default()
                })
            }
            Some(reference) => unfit(
                Side {
                    executor,
                    subject: reference,
                },
                entry,
                plan,
            )
            .map(Comparison::not_made),
        };
        Ok(match instead {
            Some(comparison) => {
                self.journal.compared(comparison);
                None
            }
            None => reference,
        })
    }
}

/// Why a reference cannot be run with a plan that was made for the tested variant.
fn unfit(reference: Side, entry: &EntryPoint, plan: &Plan) -> Option<Omission> {
    let variant = &reference.subject.variant;
    let theirs = variant
        .interface
        .entry_points
        .iter()
        .find(|other| (&other.name, other.stage) == (&entry.name, entry.stage));
    if !theirs
        .and_then(|theirs| Plan::new(reference.subject, theirs).ok())
        .is_some_and(|theirs| plan.serves(&theirs))
    {
        return Some(Omission::DifferentInterfaces);
    }
    if let Some(obstacle) = plan
        .obstacle_for_drivers
        .as_ref()
        .filter(|_| !reference.on_simulator())
    {
        return Some(Omission::ReferenceFailed(obstacle.to_string()));
    }
    let device = reference.device();
    device
        .refuses(variant)
        .or_else(|| device.refuses_job(&plan.job))
        .map(Omission::ReferenceRefused)
}

/// Cooperative matrices need whole subgroups, and a host would have set the workgroup size to suit.
fn suit_matrices(plan: &mut Plan, side: Side, entry: &EntryPoint) {
    let (subject, width) = (side.subject, side.subgroup_size());
    let is_unsuited = !subject.variant.interface.cooperative_matrices.is_empty()
        && subject.spec_set.is_none()
        && !plan.local_size[0].is_multiple_of(width);
    if let Some(id) = entry.local_size_ids[0].filter(|_| is_unsuited) {
        plan.local_size[0] = width;
        plan.job.constants.retain(|(known, _)| *known != id);
        plan.job.constants.push((id, width.to_le_bytes().to_vec()));
    }
}
