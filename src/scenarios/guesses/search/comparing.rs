//! Adds the trials that only a comparison needs.

use super::state::Search;
use crate::devices::simulator::Portion;
use crate::devices::simulator::program::Precision;
use crate::scenarios::guesses::Guess;
use crate::scenarios::guesses::uses::{Hint, Uses};
use crate::scenarios::plan::constants::alternatives;
use crate::scenarios::stop::Stop;
use crate::scenarios::trials::{Pipeline, Workbench};

impl<'a> Search<'a> {
    /// Adds guesses that tell the uniforms apart, every switch turned over, and the branches that only `reference` has.
    /// What cannot be run is left out, since the comparison says what it has covered.
    pub fn widen(&mut self, reference: &Workbench) {
        if let Some(mut pipeline) = self.chosen.take() {
            let sightings = self.sightings.clone();
            let _ = self.add_for_comparison(&mut pipeline, reference);
            self.sightings = sightings;
        }
    }

    fn add_for_comparison(
        &mut self,
        pipeline: &mut Pipeline<'a>,
        reference: &Workbench,
    ) -> Result<(), Stop> {
        let subgroup_size = pipeline.program().subgroup_size;
        for guess in Guess::few_scattered() {
            let trial = self.run(pipeline, &guess)?;
            self.kept.push(trial);
        }
        let usual = self.usual().unwrap_or_else(Guess::larger);
        for plan in alternatives(&self.bench.subject.variant, &pipeline.plan) {
            if let Ok(mut other) = self
                .bench
                .pipeline(&plan, subgroup_size, Precision::Declared)
            {
                for guess in [&usual, &Guess::few_scattered()[0]] {
                    let trial = self.run(&mut other, guess)?;
                    self.kept.push(trial);
                }
            }
        }
        let program = reference.lower(&pipeline.plan, subgroup_size, Precision::Declared)?;
        let known = &self.generator.uses.hints;
        let mut waiting = Uses::of(&program, &pipeline.plan.job, &self.generator.uniforms).hints;
        waiting.retain(|hint| {
            !known
                .iter()
                .any(|known| (known.uniform, known.value) == (hint.uniform, hint.value))
        });
        if waiting.is_empty() {
            return Ok(());
        }
        let mut theirs = Pipeline::new(reference, &pipeline.plan, program)?;
        let mut next = 0;
        while let Some((start, trial)) = self
            .sound
            .get(next)
            .cloned()
            .filter(|_| !waiting.is_empty())
        {
            let ran =
                theirs
                    .simulation
                    .unobserved(&trial.scenario.run, Portion::Sample, trial.budget);
            let reach = theirs.reach_of(&ran);
            for hint in
                Vec::<Hint>::from_iter(waiting.extract_if(.., |hint| reach.lanes_at(hint.site) > 0))
            {
                self.follow(pipeline, hint, start.clone())?;
            }
            next += 1;
        }
        Ok(())
    }
}
