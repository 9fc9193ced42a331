//! Runs the shader with other specialisation constants, and with other subgroup sizes.

use super::explorer::{BUDGET, Explorer};
use crate::devices::simulator::observers::Fault;
use crate::devices::simulator::program::{Precision, Program};
use crate::judge::checker::constants::{self, Alternative};
use crate::judge::checker::evidence::root_faults;
use crate::judge::checker::findings::Findings;
use crate::judge::checker::inputs::{self, Data, Inputs};
use crate::judge::checker::rig::Rig;
use crate::judge::checker::{subgroup_sizes, workgroup};
use crate::judge::progress::Stop;
use crate::report::Severity;

impl Explorer<'_> {
    /// Runs each other value of a constant that brings in code which no run has reached.
    pub fn try_other_constants(&mut self, rig: &Rig, usual: &Inputs) -> Result<(), Stop> {
        let stretches = |program: &Program| {
            Vec::from_iter(
                program
                    .blocks
                    .iter()
                    .flat_map(|block| &block.sites)
                    .map(|sites| sites.start),
            )
        };
        let mut live = stretches(rig.program());
        live.sort_unstable();
        for Alternative { plan, is_switch } in constants::alternatives(self.shader, &rig.plan) {
            if !self.has_allowance() {
                break;
            }
            let Ok(program) =
                self.shader
                    .lower(&plan, rig.program().subgroup_size, Precision::Declared)
            else {
                continue;
            };
            let new = Vec::from_iter(
                stretches(&program)
                    .into_iter()
                    .filter(|site| live.binary_search(site).is_err()),
            );
            if new.is_empty() {
                continue;
            }
            let Ok(mut other) = Rig::new(self.shader, &plan, program) else {
                continue;
            };
            for inputs in [usual, &inputs::usual()[1]] {
                let seen = self.maker.run(&mut other, inputs, BUDGET)?;
                if self.evidence.is_implausible(&seen)
                    || (!is_switch && root_faults(&seen).any(|fault| !self.evidence.has_met(fault)))
                {
                    break;
                }
                self.accept(&other, &seen);
                self.keep(&other);
                live.extend(&new);
            }
            live.sort_unstable();
            if is_switch && new.iter().all(|site| live.binary_search(site).is_ok()) {
                self.look_for_non_finite(&mut other, usual, &[Data::Huge])?;
            }
        }
        Ok(())
    }

    /// Keeps for comparisons the layouts that reach new code. They may make no sense, so no fault counts.
    pub fn try_other_layouts(&mut self, rig: &Rig) -> Result<(), Stop> {
        let [round, awkward, ..] = inputs::usual();
        for plan in constants::renumbered(self.shader, &rig.plan) {
            let reached = self.shader.reached.borrow().len();
            if self.has_allowance()
                && let Ok(mut other) =
                    self.shader
                        .rig(&plan, rig.program().subgroup_size, Precision::Declared)
            {
                self.maker.run(&mut other, &awkward, BUDGET)?;
                if self.shader.reached.borrow().len() > reached {
                    self.keep(&other);
                    self.maker.run(&mut other, &round, BUDGET)?;
                    self.keep(&other);
                }
            }
        }
        Ok(())
    }

    pub fn try_other_subgroup_sizes(
        &mut self,
        rig: &mut Rig,
        usual: &Inputs,
        findings: &mut Findings,
    ) -> Result<(), Stop> {
        if workgroup::is_set_by_host(self.shader, &rig.plan)
            && workgroup::is_meant_as_one_subgroup(rig.program())
        {
            return Ok(());
        }
        for size in subgroup_sizes::others(rig) {
            let Ok(mut other) = self.shader.rig(&rig.plan, size, Precision::Declared) else {
                continue;
            };
            for inputs in [usual, &inputs::usual()[3]] {
                let (seen, theirs) = (
                    self.maker.run(rig, inputs, BUDGET)?,
                    self.maker.run(&mut other, inputs, BUDGET)?,
                );
                // What these inputs cause at the usual size too has been judged already.
                let is_new = |fault: &&Fault| {
                    !seen
                        .log
                        .faults
                        .iter()
                        .any(|known| known.at.site == fault.at.site)
                };
                for fault in root_faults(&theirs).filter(is_new) {
                    self.evidence.suspect(&other, &theirs, fault, true);
                }
                if let Some(sighting) =
                    subgroup_sizes::difference([(rig, &seen), (&other, &theirs)])
                {
                    findings.add(sighting, Severity::Warning);
                }
            }
        }
        Ok(())
    }
}
