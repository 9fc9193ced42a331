//! Runs data that is large, zero, or of any bits.

use super::explorer::{BUDGET, Explorer};
use crate::devices::simulator::observers::{Cause, Fault};
use crate::devices::simulator::program::Precision;
use crate::dispatch::job::Kind;
use crate::judge::checker::inputs::{Data, Inputs};
use crate::judge::checker::rig::Rig;
use crate::judge::progress::Stop;
use crate::scenarios::inputs::fills::settings_bytes;

const MOST_ZEROED_RESOURCES: usize = 4;

impl<'a> Explorer<'a> {
    /// Any bits reach more of the code that unpacks values. But they may be taken for indexes, so no fault counts.
    pub fn try_packed_data(&mut self, rig: &mut Rig, usual: &Inputs) -> Result<(), Stop> {
        let seen = self.maker.run(
            rig,
            &Inputs {
                data: Data::Packed,
                ..usual.clone()
            },
            BUDGET,
        )?;
        self.evidence.witness(&seen);
        if seen.ran.stopped.is_none() {
            self.keep(rig);
        }
        Ok(())
    }

    /// Looks for infinities and NaNs, at both widths of `mediump`.
    pub fn try_hard_data(&mut self, rig: &mut Rig<'a>, usual: &Inputs) -> Result<(), Stop> {
        let plan = &rig.plan;
        let holds_data = |&index: &usize| {
            let (resource, part) = (&plan.job.resources[index], &plan.parts[index]);
            part.read
                && resource.kind != Kind::Sampler
                && settings_bytes(resource, part) < resource.size
        };
        let zeroed = (0..plan.parts.len())
            .filter(holds_data)
            .take(MOST_ZEROED_RESOURCES)
            .map(Data::Zero);
        let kinds = Vec::from_iter(
            [Data::Large, Data::LargeNegative, Data::Huge]
                .into_iter()
                .chain(zeroed),
        );
        self.look_for_non_finite(rig, usual, &kinds)?;
        if self.shader.has_relaxed_precision() {
            let mut relaxed =
                self.shader
                    .rig(&rig.plan, rig.program().subgroup_size, Precision::Relaxed)?;
            self.look_for_non_finite(&mut relaxed, usual, &kinds)?;
        }
        Ok(())
    }

    pub fn look_for_non_finite(
        &mut self,
        rig: &mut Rig,
        usual: &Inputs,
        kinds: &[Data],
    ) -> Result<(), Stop> {
        let mut wide = None;
        for (number, &data) in kinds.iter().enumerate() {
            if number > 0 && !self.has_allowance() {
                break;
            }
            let inputs = Inputs {
                data,
                ..usual.clone()
            };
            let seen = self.maker.run(rig, &inputs, BUDGET)?;
            if !self.evidence.is_implausible(&seen) {
                self.accept(rig, &seen);
                if data == Data::Large && rig.program().precision == Precision::Declared {
                    self.keep(rig);
                }
            }
            // An overflow is the shader's doing only if the true results fit the outputs.
            let mut true_results_fit = false;
            if seen
                .log
                .faults
                .iter()
                .any(|fault| matches!(fault.cause, Cause::Overflow(_)))
            {
                let wide = match &mut wide {
                    Some(wide) => wide,
                    none => none.insert(self.shader.rig(
                        &rig.plan,
                        rig.program().subgroup_size,
                        Precision::Wide,
                    )?),
                };
                true_results_fit = !self
                    .maker
                    .run(wide, &inputs, BUDGET)?
                    .log
                    .has_non_finite_output;
            }
            let is_avoidable = |fault: &&Fault| match fault.cause {
                Cause::ZeroByZero => true,
                Cause::Pole { led_to_nan, .. } => led_to_nan,
                Cause::Overflow(_) => true_results_fit,
                _ => false,
            };
            seen.log
                .faults
                .iter()
                .filter(is_avoidable)
                .for_each(|fault| self.evidence.suspect(rig, &seen, fault, true));
        }
        Ok(())
    }
}
