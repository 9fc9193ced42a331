//! Looks for sizes that avoid a fault. The usual guesses give every tensor the same sides, and a shader may count on one
//! being a multiple of another.

use super::state::Search;
use crate::devices::simulator::observers::Fault;
use crate::scenarios::guesses::Guess;
use crate::scenarios::guesses::data::Data;
use crate::scenarios::stop::Stop;
use crate::scenarios::trials::{Pipeline, Trial};

const RESCALINGS: u64 = 24;
/// Of the guesses that steer the shader into a fault which the usual one does not reach.
const MOST_STARTS: usize = 4;

impl Search<'_> {
    /// Starts from the usual guess, and then from those that led to faults in other branches.
    pub(super) fn try_to_avoid_faults(
        &mut self,
        pipeline: &mut Pipeline,
        usual: &Guess,
    ) -> Result<(), Stop> {
        self.try_to_avoid(pipeline, usual, |_| true)?;
        let mut tried = vec![self.modes_of(usual)];
        for (start, trial) in self.sound.clone() {
            let modes = self.modes_of(&start);
            let is_open = self.sightings.unavoided().any(|fault| trial.has(fault));
            if is_open && tried.len() <= MOST_STARTS && !tried.contains(&modes) {
                tried.push(modes);
                self.try_to_avoid(pipeline, &start, |fault| trial.has(fault))?;
            }
        }
        Ok(())
    }

    /// For the faults that only a trial with other constants has.
    pub(super) fn try_to_avoid_new_faults(
        &mut self,
        other: &mut Pipeline,
        start: &Guess,
        trial: &Trial,
    ) -> Result<(), Stop> {
        let is_new =
            |fault: &&Fault| trial.has(fault) && self.sound.iter().all(|(_, own)| !own.has(fault));
        let new = Vec::from_iter(self.sightings.unavoided().filter(is_new).copied());
        self.try_to_avoid(other, start, |fault| new.iter().any(|it| it.is_like(fault)))
    }

    fn try_to_avoid(
        &mut self,
        pipeline: &mut Pipeline,
        start: &Guess,
        is_wanted: impl Fn(&Fault) -> bool,
    ) -> Result<(), Stop> {
        let is_open = |search: &Self| search.sightings.unavoided().any(&is_wanted);
        if self.generator.uniforms.is_empty() || !is_open(self) {
            return Ok(());
        }
        // In a cube, no two places meet, whichever stride is that of which axis.
        let cubes = [&[8; 6], &[32; 6], &[2; 6]].map(|sides| Guess {
            steered: self.modes_of(start),
            ..Guess::tensor(sides, Data::Positive).walked(0, None)
        });
        let start = start.with_data(Data::Positive);
        let rescaled = (0..RESCALINGS).map(|seed| self.generator.rescaled(&start, seed));
        for guess in Vec::from_iter(cubes.into_iter().chain(rescaled)) {
            if !is_open(self) {
                break;
            }
            let trial = self.run(pipeline, &guess)?;
            self.accept_as_witness(pipeline, &trial);
        }
        Ok(())
    }
}
