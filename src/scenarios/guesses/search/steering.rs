//! Changes uniforms so that the shader takes other branches.

use super::state::Search;
use crate::devices::simulator::observers::Cause;
use crate::dispatch::data::Number;
use crate::scenarios::guesses::Guess;
use crate::scenarios::guesses::uses::Hint;
use crate::scenarios::stop::Stop;
use crate::scenarios::trials::{Pipeline, Standing};

/// A run that costs more than this is started from only if no cheaper one has as many invocations at a comparison.
const CHEAP: u64 = 1 << 21;

impl Search<'_> {
    /// Gives each uniform the values that the program compares it with, starting from a guess that reaches the comparison.
    pub(super) fn steer(&mut self, pipeline: &mut Pipeline) -> Result<(), Stop> {
        let mut waiting = self.generator.uses.hints.clone();
        while let Some((position, start)) = waiting
            .iter()
            .enumerate()
            .find_map(|(at, hint)| Some((at, self.start_for(hint)?)))
        {
            self.follow(pipeline, waiting.remove(position), start)?;
        }
        Ok(())
    }

    fn start_for(&self, hint: &Hint) -> Option<Guess> {
        let mut reaching = self
            .sound
            .iter()
            .filter(|(_, trial)| trial.reach.lanes_at(hint.site) > 0);
        let first = reaching.next()?;
        let lanes = first.1.reach.lanes_at(hint.site);
        let as_good = reaching.filter(|(_, trial)| {
            trial.reach.lanes_at(hint.site) >= lanes
                && trial.ran.has_written >= first.1.ran.has_written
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
        match is_plausible {
            true => self.accept_as_sound(pipeline, guess, trial),
            false => self.sightings.add(pipeline, &trial, Standing::Implausible),
        }
        Ok(())
    }
}
