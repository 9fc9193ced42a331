//! Changes settings so that the shader takes other branches.

use super::explorer::{BUDGET, Explorer, Sound};
use crate::devices::simulator::observers::{Cause, Fault};
use crate::dispatch::data::Number;
use crate::judge::checker::comparisons::Hint;
use crate::judge::checker::rig::Rig;
use crate::judge::progress::Stop;

const MOST_STEERED_RUNS: usize = 48;

impl Explorer<'_> {
    /// Gives each setting the values that the program compares it with, starting from inputs that reach the comparison.
    pub fn steer(&mut self, rig: &mut Rig) -> Result<(), Stop> {
        let mut waiting = self.maker.comparisons.hints.clone();
        let mut runs = 0;
        while runs < MOST_STEERED_RUNS && (runs < 4 || self.has_allowance()) {
            let start = |hint: &Hint| {
                self.sound
                    .iter()
                    .find(|sound| sound.reach.lanes_at(hint.site) > 0)
            };
            let Some((position, Sound { inputs, .. })) = waiting
                .iter()
                .enumerate()
                .find_map(|(at, hint)| Some((at, start(hint)?)))
            else {
                break;
            };
            let (hint, mut inputs) = (waiting.remove(position), inputs.clone());
            let is_expected_zero = hint.is_expected && hint.value == Number::Int(0);
            if self.maker.values(&inputs)[hint.setting] == hint.value {
                continue;
            }
            inputs.steered.push((hint.setting, hint.value));
            runs += 1;
            let seen = self.maker.run(rig, &inputs, BUDGET)?;
            let is_by_zero = |fault: &&Fault| matches!(fault.cause, Cause::DivisionByZero { .. });
            if let Some(fault) = seen
                .log
                .faults
                .iter()
                .find(is_by_zero)
                .filter(|_| is_expected_zero)
            {
                self.evidence.suspect(rig, &seen, fault, true);
            }
            if !self.evidence.is_implausible(&seen) {
                self.accept_usual(rig, inputs, &seen);
            }
        }
        Ok(())
    }
}
