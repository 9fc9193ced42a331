//! What the stages of a search share.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::devices::simulator::observers::{Cause, Fault};
use crate::devices::simulator::program::Site;
use crate::devices::simulator::{Budget, Portion};
use crate::dispatch::job::Work;
use crate::scenarios::guesses::{Generator, Guess, workgroup};
use crate::scenarios::scenario::Origins;
use crate::scenarios::stop::{Gap, Stop};
use crate::scenarios::trials::{Pipeline, Sightings, SizePair, Standing, Trial, Workbench};

pub const BUDGET: Budget = Budget {
    turns: 1 << 16,
    group: 1 << 24,
    run: 1 << 24,
};
/// For a loop that no run gets past within the usual budget.
const LAST_BUDGET: Budget = Budget {
    turns: 1 << 22,
    group: 1 << 29,
    ..BUDGET
};
/// For the runs that change one uniform at a time, each of which counts for at least a 256th of it.
pub const PROBING: u64 = 1 << 26;
/// Of all runs of one search.
const MOST_COST: u64 = 1 << 33;

pub struct Search<'a> {
    pub(super) bench: &'a Workbench<'a>,
    pub(super) generator: Generator,
    pub(super) origins: Origins,
    /// Whether the workgroup size is a constant with a default of the author's.
    pub(super) has_default_size: bool,
    pub(super) budget: Budget,
    /// The pipeline that suits the shader best, once the search has chosen it.
    pub(super) chosen: Option<Pipeline<'a>>,
    /// The guesses that ran to their end on that pipeline, and seem to make sense.
    pub(super) sound: Vec<(Guess, Rc<Trial>)>,
    /// The loops in which a plausible run has spent the last budget, each with its turns.
    pub(super) endless: BTreeMap<Site, u64>,
    /// The instructions with a fault that no one uniform decides.
    pub(super) unexplained: BTreeSet<Site>,
    /// What is left of [`PROBING`].
    pub(super) probing: u64,
    pub sightings: Sightings,
    /// Every trial.
    pub trials: Vec<Rc<Trial>>,
    /// Those that are worth a pipeline on a driver.
    pub kept: Vec<Rc<Trial>>,
    pub size_pairs: Vec<SizePair>,
    /// Why it did not come to its end.
    pub stop: Option<Stop>,
}

pub fn stuck_at(trial: &Trial) -> Option<&Fault> {
    trial
        .log
        .faults
        .iter()
        .find(|fault| matches!(fault.cause, Cause::EndlessLoop { .. }))
}

impl<'a> Search<'a> {
    /// Runs a guess, and makes nothing of it yet.
    pub(super) fn run(
        &mut self,
        pipeline: &mut Pipeline,
        guess: &Guess,
    ) -> Result<Rc<Trial>, Stop> {
        self.run_within(pipeline, guess, Portion::Sample, self.budget)
    }

    /// Runs only the first workgroup of a guess.
    pub(super) fn glance(
        &mut self,
        pipeline: &mut Pipeline,
        guess: &Guess,
    ) -> Result<Rc<Trial>, Stop> {
        self.run_within(pipeline, guess, Portion::These(&[[0; 3]]), self.budget)
    }

    /// Runs a guess that differs from another in one uniform, if there are steps left for that.
    pub(super) fn probe(
        &mut self,
        pipeline: &mut Pipeline,
        guess: &Guess,
    ) -> Result<Option<Rc<Trial>>, Stop> {
        if self.probing == 0 {
            return Ok(None);
        }
        let trial = self.run(pipeline, guess)?;
        self.probing = self
            .probing
            .saturating_sub(trial.ran.cost.max(PROBING / 256));
        Ok(Some(trial))
    }

    fn run_within(
        &mut self,
        pipeline: &mut Pipeline,
        guess: &Guess,
        portion: Portion,
        budget: Budget,
    ) -> Result<Rc<Trial>, Stop> {
        if self.bench.cost.get() > MOST_COST {
            return Err(Stop::Unchecked(Gap::Budget, "the search for inputs spent its budget of steps; give it a shape with `generated: false`".into()));
        }
        let run = self.generator.run(
            &pipeline.plan,
            guess,
            Work::Grid(workgroup::grid(pipeline.program())),
        );
        let trial = pipeline.run(run, self.origins, portion, budget);
        self.trials.push(trial.clone());
        Ok(trial)
    }

    /// The loop in which the trial spent its budget, if no other has got past it and it has not had the last budget.
    pub(super) fn open_loop(&self, trial: &Trial) -> Option<Site> {
        let site = stuck_at(trial)?.at.site;
        (!self.sightings.has_passed(site) && !self.endless.contains_key(&site)).then_some(site)
    }

    /// Runs a guess again with the last budget. If it ends, so may all later ones.
    pub(super) fn run_long(
        &mut self,
        pipeline: &mut Pipeline,
        guess: &Guess,
    ) -> Result<Rc<Trial>, Stop> {
        let trial = self.run_within(pipeline, guess, Portion::Sample, LAST_BUDGET)?;
        match stuck_at(&trial) {
            Some(&Fault {
                cause: Cause::EndlessLoop { turns },
                at,
                ..
            }) => _ = self.endless.insert(at.site, turns),
            _ => {
                self.budget = Budget {
                    group: trial.ran.cost.clamp(self.budget.group, LAST_BUDGET.group),
                    ..LAST_BUDGET
                }
            }
        }
        Ok(trial)
    }

    /// Runs a guess that may reach new code, for as long as that takes.
    pub(super) fn run_through(
        &mut self,
        pipeline: &mut Pipeline,
        guess: &Guess,
    ) -> Result<Rc<Trial>, Stop> {
        let trial = self.run(pipeline, guess)?;
        if self.open_loop(&trial).is_some() {
            self.run_long(pipeline, guess)
        } else {
            Ok(trial)
        }
    }

    /// Takes a trial for one that a host might ask for.
    pub(super) fn accept(&mut self, pipeline: &Pipeline, trial: &Rc<Trial>) {
        self.sightings.add(pipeline, trial, Standing::Plausible);
        self.sightings.add_witness(trial);
    }

    /// The same for the chosen pipeline, whose trials the later stages start from.
    pub(super) fn accept_as_sound(&mut self, pipeline: &Pipeline, guess: Guess, trial: Rc<Trial>) {
        self.accept(pipeline, &trial);
        if trial.ran.stopped.is_none() {
            self.kept.push(trial.clone());
            self.sound.push((guess, trial));
        }
    }

    /// Takes a trial as proof that code can run cleanly, though its own inputs may make no sense.
    pub(super) fn accept_as_witness(&mut self, pipeline: &Pipeline, trial: &Rc<Trial>) {
        self.sightings.add(pipeline, trial, Standing::Implausible);
        self.sightings.add_witness(trial);
        self.kept
            .extend(trial.ran.stopped.is_none().then(|| trial.clone()));
    }

    /// The guess that the later stages vary: the first that wrote something.
    pub(super) fn usual(&self) -> Option<Guess> {
        let writing = self.sound.iter().find(|(_, trial)| trial.ran.has_written);
        writing
            .or(self.sound.first())
            .map(|(guess, _)| guess.clone())
    }

    pub fn has_ended_once(&self) -> bool {
        !self.sound.is_empty()
    }

    pub fn has_written(&self) -> bool {
        self.kept.iter().any(|trial| trial.ran.has_written)
    }
}
