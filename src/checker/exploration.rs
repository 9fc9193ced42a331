//! Searches for inputs that reach a shader's code: usual sizes first, then hard data, other branches, other
//! constants and other subgroup sizes.

use super::comparisons::Hint;
use super::constants::Alternative;
use super::evidence::{Evidence, root_faults};
use super::findings::Findings;
use super::inputs::{self, Data, Inputs, Maker};
use super::rig::{Observation, Reach, Rig, Shader};
use super::{calibration, constants, subgroup_sizes, workgroup};
use crate::simulator::Budget;
use crate::simulator::machine::Spent;
use crate::simulator::observers::{Cause, Fault};
use crate::simulator::program::{Precision, Program};
use crate::testing::data::Number;
use crate::testing::inputs::fills::settings_bytes;
use crate::testing::inputs::plan::Plan;
use crate::testing::inspector::Exploration;
use crate::testing::job::{Kind, Run, Work};
use crate::testing::progress::Stop;
use crate::testing::report::{FindingKind, Severity};

const BUDGET: Budget = Budget {
    turns: 1 << 16,
    group: 1 << 24,
    run: 1 << 24,
};
/// For a loop that no run has got past. It is endless if it spends this too.
const LAST_BUDGET: Budget = Budget {
    turns: 1 << 22,
    group: 1 << 29,
    run: 1 << 29,
};
/// Once all runs have cost this much, each further kind of search gets only its first tries.
const ALLOWANCE: u64 = 1 << 27;
const MOST_STEERED_RUNS: usize = 48;
const MOST_ZEROED_RESOURCES: usize = 4;

struct Explorer<'a> {
    shader: &'a Shader<'a>,
    maker: Maker,
    evidence: Evidence,
    result: Exploration,
    sound: Vec<Sound>,
}

/// Inputs that ran to their end with the usual constants.
struct Sound {
    inputs: Inputs,
    reach: Reach,
    wrote: bool,
}

fn wrote(seen: &Observation) -> bool {
    seen.ran.written.iter().any(|changes| !changes.is_empty())
}

pub fn explore(shader: &Shader, plan: &Plan, findings: &mut Findings) -> Result<Exploration, Stop> {
    let mut plan = plan.clone();
    let subgroup_size = constants::settle(shader, &mut plan);
    let program = shader.lower(&plan, subgroup_size, Precision::Declared)?;
    let mut maker = Maker::of(&program, &plan);
    let (mut rig, is_fit) = calibration::choose(shader, &plan, &program, &mut maker, BUDGET)?;
    let mut explorer = Explorer {
        shader,
        maker,
        evidence: Evidence::default(),
        result: Exploration::default(),
        sound: Vec::new(),
    };
    let rig = &mut rig;
    explorer.try_usual_sizes(rig)?;
    if !is_fit {
        let remark = "not checked, since it divides by zero until its specialisation constants are set; give them in a case";
        explorer.result.remark = Some(remark.into());
        return Ok(explorer.result);
    }
    explorer.steer(rig)?;
    let writing = explorer.sound.iter().find(|sound| sound.wrote);
    if let Some(inputs) = writing
        .or(explorer.sound.first())
        .map(|sound| sound.inputs.clone())
    {
        explorer.try_packed_data(rig, &inputs)?;
        explorer.try_hard_data(rig, &inputs)?;
        explorer.try_other_constants(rig, &inputs)?;
        explorer.try_other_subgroup_sizes(rig, &inputs, findings)?;
    }
    (explorer.evidence.believed().into_iter())
        .for_each(|sighting| findings.add(sighting, Severity::Warning));
    Ok(explorer.result)
}

impl<'a> Explorer<'a> {
    fn has_allowance(&self) -> bool {
        self.shader.cost.get() < ALLOWANCE
    }

    /// Takes the run that `rig` made last for one that a host might ask for.
    fn accept(&mut self, rig: &Rig, seen: &Observation) {
        self.evidence.add(rig, seen);
        self.result.ran |= seen.ran.stopped != Some(Spent::Group);
        self.result.wrote |= wrote(seen);
    }

    /// Keeps the run that `rig` made last for comparisons, with its workgroups one after another.
    fn keep(&mut self, rig: &Rig) {
        let mut run: Run = rig.plan.job.runs[0].clone();
        if let Work::Grid([width, height, depth]) = run.work {
            let groups = (0..width * height * depth)
                .map(|at| [at % width, at / width % height, at / width / height]);
            run.work = Work::Groups(groups.collect());
        }
        let plans = &mut self.result.plans;
        match plans
            .iter_mut()
            .find(|plan| plan.job.constants == rig.plan.job.constants)
        {
            Some(plan) => plan.job.runs.push(run),
            None => {
                let mut plan = rig.plan.clone();
                plan.job.runs = vec![run];
                plans.push(plan);
            }
        }
    }

    fn try_usual_sizes(&mut self, rig: &mut Rig) -> Result<(), Stop> {
        let mut stuck = Vec::new();
        for inputs in inputs::usual() {
            let seen = self.maker.run(rig, &inputs, BUDGET)?;
            stuck.extend(endless_loop(&seen).map(|fault| (inputs.clone(), fault.at.site)));
            self.accept_usual(rig, inputs, &seen);
        }
        // The last inputs are the smallest.
        if let Some((inputs, _)) = stuck
            .into_iter()
            .rfind(|&(_, site)| !self.evidence.has_passed(site))
        {
            let seen = self.maker.run(rig, &inputs, LAST_BUDGET)?;
            if let Some(fault) = endless_loop(&seen) {
                self.evidence.suspect(rig, &seen, fault, true);
            }
            self.accept(rig, &seen);
        }
        Ok(())
    }

    fn accept_usual(&mut self, rig: &Rig, inputs: Inputs, seen: &Observation) {
        self.accept(rig, seen);
        if seen.ran.stopped != Some(Spent::Group) {
            self.keep(rig);
            self.sound.push(Sound {
                inputs,
                reach: seen.reach.clone(),
                wrote: wrote(seen),
            });
        }
    }

    /// Gives each setting the values that the program compares it with, starting from inputs that reach the comparison.
    fn steer(&mut self, rig: &mut Rig) -> Result<(), Stop> {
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

    /// Any bits reach more of the code that unpacks values. But they may be taken for indexes, so no fault counts.
    fn try_packed_data(&mut self, rig: &mut Rig, usual: &Inputs) -> Result<(), Stop> {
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
    fn try_hard_data(&mut self, rig: &mut Rig<'a>, usual: &Inputs) -> Result<(), Stop> {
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

    fn look_for_non_finite(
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

    /// Runs each other value of a constant that brings in code which no run has reached.
    fn try_other_constants(&mut self, rig: &Rig, usual: &Inputs) -> Result<(), Stop> {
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

    fn try_other_subgroup_sizes(
        &mut self,
        rig: &mut Rig,
        usual: &Inputs,
        findings: &mut Findings,
    ) -> Result<(), Stop> {
        // A host that sets the size of a workgroup with no shared memory can make it one subgroup.
        if workgroup::is_set_by_host(self.shader, &rig.plan) && rig.program().shared.is_empty() {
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

fn endless_loop(seen: &Observation) -> Option<&Fault> {
    seen.log
        .faults
        .iter()
        .find(|fault| fault.cause.kind() == FindingKind::EndlessLoop)
}
