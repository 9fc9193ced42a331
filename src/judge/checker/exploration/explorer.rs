//! What the searches for inputs share.

use crate::devices::simulator::Budget;
use crate::devices::simulator::machine::Spent;
use crate::dispatch::job::{Run, Work};
use crate::judge::checker::evidence::Evidence;
use crate::judge::checker::inputs::{Inputs, Maker};
use crate::judge::checker::rig::{Observation, Reach, Rig, Shader};
use crate::judge::inspector::Exploration;

pub const BUDGET: Budget = Budget {
    turns: 1 << 16,
    group: 1 << 24,
    run: 1 << 24,
};
/// Once all runs have cost this much, each further kind of search gets only its first tries.
const ALLOWANCE: u64 = 1 << 27;

pub struct Explorer<'a> {
    pub shader: &'a Shader<'a>,
    pub maker: Maker,
    pub evidence: Evidence,
    pub result: Exploration,
    pub sound: Vec<Sound>,
}

/// Inputs that ran to their end with the usual constants.
pub struct Sound {
    pub inputs: Inputs,
    pub reach: Reach,
    pub wrote: bool,
}

fn wrote(seen: &Observation) -> bool {
    seen.ran.written.iter().any(|changes| !changes.is_empty())
}

impl Explorer<'_> {
    pub fn has_allowance(&self) -> bool {
        self.shader.cost.get() < ALLOWANCE
    }

    /// Takes the run that `rig` made last for one that a host might ask for.
    pub fn accept(&mut self, rig: &Rig, seen: &Observation) {
        self.evidence.add(rig, seen);
        self.result.ran |= seen.ran.stopped != Some(Spent::Group);
        self.result.wrote |= wrote(seen);
    }

    /// Keeps the run that `rig` made last for comparisons, with its workgroups one after another.
    pub fn keep(&mut self, rig: &Rig) {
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

    pub fn accept_usual(&mut self, rig: &Rig, inputs: Inputs, seen: &Observation) {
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
}
