//! Runs the shader with other specialisation constants, and with other subgroup sizes.

use super::state::Search;
use crate::devices::simulator::observers::{Cause, Fault};
use crate::devices::simulator::program::{Precision, Program};
use crate::scenarios::guesses::constants::{self, Alternative};
use crate::scenarios::guesses::data::Data;
use crate::scenarios::guesses::{Guess, workgroup};
use crate::scenarios::stop::Stop;
use crate::scenarios::trials::{Nature, Pipeline, Standing};

impl<'a> Search<'a> {
    /// Runs each other value of a constant that brings in code which no run has reached.
    pub(super) fn try_other_constants(
        &mut self,
        pipeline: &Pipeline,
        usual: &Guess,
    ) -> Result<(), Stop> {
        let stretches = |program: &Program| {
            Vec::from_iter(
                program
                    .blocks
                    .iter()
                    .flat_map(|block| &block.sites)
                    .map(|sites| sites.start),
            )
        };
        let mut live = std::collections::BTreeSet::from_iter(stretches(pipeline.program()));
        for Alternative {
            plan,
            is_switch,
            has_stray_default,
        } in constants::alternatives(self.bench, &pipeline.plan)
        {
            let Ok(program) =
                self.bench
                    .lower(&plan, pipeline.program().subgroup_size, Precision::Declared)
            else {
                continue;
            };
            let new = Vec::from_iter(
                stretches(&program)
                    .into_iter()
                    .filter(|site| !live.contains(site)),
            );
            if new.is_empty() {
                continue;
            }
            let Ok(mut other) = Pipeline::new(self.bench, &plan, program) else {
                continue;
            };
            for guess in [usual, &Guess::usual()[1]] {
                let trial = self.run_through(&mut other, guess)?;
                if self.sightings.is_implausible(&trial)
                    || (!is_switch && self.sightings.new_in(&trial).next().is_some())
                {
                    self.sightings.add(&other, &trial, Standing::Implausible);
                    break;
                }
                if has_stray_default {
                    self.sightings.reject_values_set_in(&trial);
                }
                self.accept(&other, &trial);
                self.try_to_avoid_new_faults(&mut other, guess, &trial)?;
                self.kept.push(trial);
                live.extend(&new);
            }
            if is_switch && new.iter().all(|site| live.contains(site)) {
                self.look_for_non_finite(&mut other, usual, &[Data::Huge])?;
            }
        }
        Ok(())
    }

    /// Keeps for comparisons the layouts that reach new code. They may make no sense, so no fault counts.
    pub(super) fn try_other_layouts(&mut self, pipeline: &Pipeline) -> Result<(), Stop> {
        let [round, awkward, ..] = Guess::usual();
        for plan in constants::renumbered(self.bench, &pipeline.plan) {
            let reached = self.bench.reached.borrow().len();
            if let Ok(mut other) =
                self.bench
                    .pipeline(&plan, pipeline.program().subgroup_size, Precision::Declared)
            {
                let first = self.run(&mut other, &awkward)?;
                if self.bench.reached.borrow().len() > reached {
                    let second = self.run(&mut other, &round)?;
                    self.kept.extend([first, second]);
                }
            }
        }
        Ok(())
    }

    /// A constant that defaults to 1 may be a placeholder. What a larger value avoids is then none of the shader's doing.
    /// But an author who gave the workgroup size a default has sized the arrays for it.
    pub(super) fn try_larger_placeholders(
        &mut self,
        pipeline: &Pipeline,
        usual: &Guess,
    ) -> Result<(), Stop> {
        let has_default_size = self.has_default_size;
        let is_about_room = |fault: &Fault| {
            (!has_default_size && matches!(fault.cause, Cause::FixedIndex { length: 1, .. }))
                || Nature::of(fault.cause) == Nature::ResourceRace
        };
        let behind = self.sightings.constants_behind(self.bench, is_about_room);
        for plan in constants::raised(self.bench, &pipeline.plan, |id| behind.contains(&id)) {
            if self.sightings.unavoided().any(is_about_room)
                && let Ok(mut other) = self.bench.pipeline(
                    &plan,
                    pipeline.program().subgroup_size,
                    Precision::Declared,
                )
            {
                let trial = self.run(&mut other, usual)?;
                self.sightings.reject_avoided(&trial, is_about_room);
            }
        }
        Ok(())
    }

    pub(super) fn try_other_order(&mut self, pipeline: &Pipeline) -> Result<(), Stop> {
        if let Some((_, trial)) = self.sound.first().cloned()
            && let Some((other, trial)) = pipeline.reversed(&trial)?
        {
            self.sightings.add(&other, &trial, Standing::Plausible);
        }
        Ok(())
    }

    pub(super) fn try_other_subgroup_sizes(
        &mut self,
        pipeline: &mut Pipeline,
        usual: &Guess,
    ) -> Result<(), Stop> {
        let is_one_subgroup = workgroup::is_set_by_host(self.bench, &pipeline.plan)
            && workgroup::is_meant_as_one_subgroup(pipeline.program());
        let sizes = pipeline.other_subgroup_sizes();
        if is_one_subgroup
            || constants::tell_of_subgroups(
                self.bench,
                &pipeline.plan,
                pipeline.program().subgroup_size,
            )
            || sizes.is_empty()
        {
            return Ok(());
        }
        let guesses = [usual.clone(), Guess::usual()[3].clone()];
        let usual_trials = [
            self.run(pipeline, &guesses[0])?,
            self.run(pipeline, &guesses[1])?,
        ];
        for size in sizes {
            let Ok(mut other) = pipeline.with(size, Precision::Declared) else {
                continue;
            };
            for (guess, ours) in guesses.iter().zip(&usual_trials) {
                let theirs = self.run(&mut other, guess)?;
                // What these inputs cause at the usual size too has been seen already.
                let is_new = |fault: &Fault| {
                    Nature::of(fault.cause).is_telling()
                        && !ours
                            .log
                            .faults
                            .iter()
                            .any(|known| known.at.site == fault.at.site)
                };
                self.sightings
                    .add_some(&other, &theirs, Standing::Expected, is_new);
                self.size_pairs
                    .push(pipeline.pair_with(&other, [ours.clone(), theirs]));
            }
        }
        Ok(())
    }
}
