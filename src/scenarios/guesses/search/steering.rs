//! Changes uniforms so that the shader takes other branches.

use super::state::Search;
use crate::devices::simulator::observers::Cause;
use crate::devices::simulator::program::Site;
use crate::dispatch::data::Number;
use crate::scenarios::guesses::Guess;
use crate::scenarios::guesses::roles::Role;
use crate::scenarios::guesses::uses::Hint;
use crate::scenarios::stop::Stop;
use crate::scenarios::trials::{Nature, Pipeline, Standing};
use std::collections::BTreeSet;

/// A run that costs more than this is started from only if no cheaper one has as many invocations at a comparison.
const CHEAP: u64 = 1 << 21;
/// Of the uniforms that one branch depends on.
const MOST_DECIDERS: usize = 4;

impl Search<'_> {
    /// Gives each uniform the values that the program compares it with, starting from a guess that reaches the comparison.
    pub(super) fn steer(&mut self, pipeline: &mut Pipeline) -> Result<(), Stop> {
        let mut waiting = self.generator.uses.hints.clone();
        while let Some((position, start)) = waiting
            .iter()
            .enumerate()
            .find_map(|(at, hint)| Some((at, self.start_for(hint.site)?)))
        {
            self.follow(pipeline, waiting.remove(position), start)?;
        }
        Ok(())
    }

    /// Changes the uniforms that a branch depends on, one at a time, until it goes a way that no run has gone.
    pub(super) fn take_other_turnings(&mut self, pipeline: &mut Pipeline) -> Result<(), Stop> {
        let mut tried = BTreeSet::new();
        for turning in self.generator.uses.turnings.clone() {
            let is_taken = self
                .kept
                .iter()
                .any(|trial| trial.reach.lanes_at(turning.to) > 0);
            let Some(start) = self
                .start_for(turning.from)
                .filter(|_| !is_taken && tried.insert(turning.to))
            else {
                continue;
            };
            let values = self.generator.values(&start);
            let others = |uniform: usize| {
                match (values[uniform], self.generator.uses.roles[uniform]) {
                    (Number::Int(value), Role::Mode) => vec![value + 1, u32::MAX.into()],
                    (Number::Int(value), Role::Offset) => vec![value + 1, 64],
                    (
                        Number::Int(value),
                        Role::Size(_) | Role::Total | Role::Stride(_) | Role::Scale(_),
                    ) => vec![1, value + 1, (4 * value).max(128)],
                    _ => Vec::new(),
                }
                .into_iter()
                .map(move |value| (uniform, Number::Int(value)))
            };
            let changes =
                Vec::from_iter(turning.uniforms.iter().take(MOST_DECIDERS).flat_map(others));
            for (uniform, value) in changes
                .into_iter()
                .filter(|&(uniform, value)| values[uniform] != value)
            {
                let guess = start.steered_to(uniform, value);
                if let Some(trial) = self
                    .probe(pipeline, &guess)?
                    .filter(|trial| trial.reach.lanes_at(turning.to) > 0)
                {
                    // One uniform alone may no longer suit the others.
                    self.accept_as_witness(pipeline, &trial);
                    self.sound
                        .extend(trial.ran.stopped.is_none().then_some((guess, trial)));
                    break;
                }
            }
        }
        Ok(())
    }

    /// The part of a guess's steering that chooses between modes, and so suits any sizes.
    pub(super) fn modes_of(&self, guess: &Guess) -> Vec<(usize, Number)> {
        let roles = &self.generator.uses.roles;
        let steered = guess.steered.iter().copied();
        steered
            .filter(|&(uniform, _)| roles[uniform] == Role::Mode)
            .collect()
    }

    pub(super) fn start_for(&self, site: Site) -> Option<Guess> {
        let mut reaching = self
            .sound
            .iter()
            .filter(|(_, trial)| trial.reach.lanes_at(site) > 0);
        let first = reaching.next()?;
        let lanes = first.1.reach.lanes_at(site);
        let as_good = reaching.filter(|(_, trial)| {
            trial.reach.lanes_at(site) >= lanes && trial.ran.has_written >= first.1.ran.has_written
        });
        let cheapest = [first]
            .into_iter()
            .chain(as_good)
            .min_by_key(|(_, trial)| trial.ran.cost.max(CHEAP));
        cheapest.map(|(guess, _)| guess.clone())
    }

    pub(super) fn follow(
        &mut self,
        pipeline: &mut Pipeline,
        hint: Hint,
        mut guess: Guess,
    ) -> Result<(), Stop> {
        if self.generator.values(&guess)[hint.uniform] == hint.value {
            return Ok(());
        }
        guess.steered.push((hint.uniform, hint.value));
        let trial = self.run_through(pipeline, &guess)?;
        let is_plausible = !self.sightings.is_implausible(&trial);
        if hint.is_expected && hint.value == Number::Int(0) {
            let first = trial
                .log
                .faults
                .iter()
                .find(|fault| matches!(fault.cause, Cause::DivisionByZero { .. }))
                .map(|fault| fault.at.site);
            self.sightings
                .add_some(pipeline, &trial, Standing::Expected, |fault| {
                    Some(fault.at.site) == first
                });
        }
        // The author has singled the value out, so the shader should be free of these with it.
        if hint.is_expected
            && trial.log.faults.iter().all(|fault| {
                Nature::of(fault.cause).is_never_excused() || !Nature::of(fault.cause).is_telling()
            })
        {
            self.sightings.add(pipeline, &trial, Standing::Plausible);
        }
        match is_plausible {
            true => self.accept_as_sound(pipeline, guess, trial),
            false => self.sightings.add(pipeline, &trial, Standing::Implausible),
        }
        Ok(())
    }
}
