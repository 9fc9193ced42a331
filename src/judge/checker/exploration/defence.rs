//! Before a fault is believed, looks for settings under which its instruction runs cleanly.
//!
//! The usual inputs give every tensor the same sides, and a shader may count on one being a multiple of another.

use super::explorer::{BUDGET, Explorer};
use crate::judge::checker::inputs::Inputs;
use crate::judge::checker::rig::Rig;
use crate::judge::progress::Stop;

const MOST_TRIES: u64 = 24;

impl Explorer<'_> {
    pub fn defend(&mut self, rig: &mut Rig, usual: &Inputs) -> Result<(), Stop> {
        for seed in 0..MOST_TRIES {
            if !self.evidence.has_doubtful() {
                break;
            }
            let inputs = self.maker.scattered(usual, seed);
            let seen = self.maker.run(rig, &inputs, BUDGET)?;
            self.evidence.witness(&seen);
            if seen.ran.stopped.is_none() {
                self.keep(rig);
            }
        }
        Ok(())
    }
}
