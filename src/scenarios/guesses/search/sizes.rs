//! Runs the usual sizes, and others that might avoid a fault.

use super::state::{Search, stuck_at};
use crate::devices::simulator::observers::{Cause, Undefined};
use crate::scenarios::guesses::Guess;
use crate::scenarios::guesses::data::Data;
use crate::scenarios::stop::Stop;
use crate::scenarios::trials::{Nature, Pipeline, Standing};

/// A longer row is tried only if the usual runs cost less than this.
const CHEAP: u64 = 1 << 22;

impl Search<'_> {
    pub(super) fn try_usual_sizes(&mut self, pipeline: &mut Pipeline) -> Result<(), Stop> {
        let mut stuck = Vec::new();
        let [larger @ .., smallest] = Guess::usual();
        for guess in larger
            .into_iter()
            .chain(self.generator.with_many_axes())
            .chain([smallest])
        {
            let trial = self.run(pipeline, &guess)?;
            let (guess, trial) = self.repaired(pipeline, guess, trial)?;
            let clamped = &self.generator.uses.clamped_conversions;
            self.sightings.add_some(pipeline, &trial, Standing::Expected, |fault| matches!(fault.cause, Cause::UndefinedResult(Undefined::Conversion { value, .. }) if value.is_finite() && clamped.contains(&fault.at.site)));
            stuck.extend(stuck_at(&trial).map(|_| (guess.clone(), trial.clone())));
            self.accept_as_sound(pipeline, guess, trial);
        }
        if self.generator.uses.has_scratch && self.trials.iter().all(|trial| trial.ran.cost < CHEAP)
        {
            let guess = Guess::tensor(&[1100], Data::Positive);
            let trial = self.run(pipeline, &guess)?;
            let (_, trial) = self.repaired(pipeline, guess, trial)?;
            // Only a long row takes a second turn of a loop over tiles.
            self.sightings
                .add_some(pipeline, &trial, Standing::Plausible, |fault| {
                    Nature::of(fault.cause) == Nature::SharedRace
                });
        }
        // The last guess is the smallest.
        for (guess, trial) in stuck.iter().rev() {
            if self.open_loop(trial).is_some() {
                let trial = self.run_long(pipeline, guess)?;
                self.sightings
                    .add_some(pipeline, &trial, Standing::Expected, |fault| {
                        Nature::of(fault.cause) == Nature::EndlessLoop
                    });
                self.accept_as_sound(pipeline, guess.clone(), trial);
            }
        }
        // A large tile takes long whatever the sizes are, and the smallest may not fill it.
        if let Some((round, _)) = stuck
            .first()
            .filter(|_| !self.has_written() && self.endless.is_empty())
        {
            let trial = self.run_long(pipeline, round)?;
            self.accept_as_sound(pipeline, round.clone(), trial);
        }
        Ok(())
    }

    /// If the shader wrote only once it was steered, the usual sizes have shown nothing of that code.
    pub(super) fn try_sizes_with_the_steering_of(
        &mut self,
        pipeline: &mut Pipeline,
        usual: &Guess,
    ) -> Result<(), Stop> {
        let steered = self.modes_of(usual);
        for guess in Guess::usual().into_iter().filter(|_| !steered.is_empty()) {
            let guess = Guess {
                steered: steered.clone(),
                ..guess
            };
            let trial = self.run(pipeline, &guess)?;
            let (guess, trial) = self.repaired(pipeline, guess, trial)?;
            self.accept_as_sound(pipeline, guess, trial);
        }
        Ok(())
    }
}
