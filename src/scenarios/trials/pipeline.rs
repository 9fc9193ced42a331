//! A variant with its constants set, ready to be run under the checks.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use rspirv::spirv::{Decoration, Op};

use crate::devices::simulator::observers::{Fault, Log};
use crate::devices::simulator::program::{Action, Precision, Program, Site, Source};
use crate::devices::simulator::{self, Budget, Portion, Ran, SUBGROUP_SIZES, Simulation};
use crate::dispatch::job::{Run, Work};
use crate::manifest::EntryPoint;
use crate::scenarios::plan::Plan;
use crate::scenarios::plan::constants::described;
use crate::scenarios::scenario::{Origins, Scenario};
use crate::scenarios::stop::Stop;
use crate::scenarios::subject::Subject;
use crate::spirv::ir::Instruction;

/// What all runs of one module share.
pub struct Workbench<'a> {
    pub subject: &'a Subject,
    pub source: Source<'a>,
    pub subgroup_size: u32,
    pub may_vary_subgroup_size: bool,
    /// The stretches of the module that some run has reached.
    pub reached: RefCell<BTreeSet<(Site, Site)>>,
    /// Of all runs, as budgets count it.
    pub cost: Cell<u64>,
}

impl<'a> Workbench<'a> {
    pub fn new(
        subject: &'a Subject,
        subgroup_size: u32,
        may_vary_subgroup_size: bool,
    ) -> Result<Self, Stop> {
        Ok(Self {
            subject,
            source: Source::of(&subject.module)?,
            subgroup_size,
            may_vary_subgroup_size: may_vary_subgroup_size
                && subject.variant.required_subgroup_size.is_none(),
            reached: RefCell::default(),
            cost: Cell::new(0),
        })
    }

    pub fn entry(&self, plan: &Plan) -> &'a EntryPoint {
        let mut entries = self.subject.variant.interface.entry_points.iter();
        let is_planned =
            |entry: &&EntryPoint| (&entry.name, entry.stage) == (&plan.job.entry, plan.job.stage);
        entries
            .find(is_planned)
            .expect("a plan is made for one of the variant's entry points")
    }

    pub fn has_relaxed_precision(&self) -> bool {
        let mut decorations = self.source.index.module.every_global(Op::Decorate);
        decorations.any(|instruction| {
            matches!(
                instruction,
                Instruction::Decorate {
                    decoration: Decoration::RelaxedPrecision,
                    ..
                }
            )
        })
    }

    pub fn lower(
        &self,
        plan: &Plan,
        subgroup_size: u32,
        precision: Precision,
    ) -> Result<Program, Stop> {
        Ok(simulator::lower(
            &self.source,
            &plan.job,
            subgroup_size,
            precision,
        )?)
    }

    pub fn pipeline(
        &'a self,
        plan: &Plan,
        subgroup_size: u32,
        precision: Precision,
    ) -> Result<Pipeline<'a>, Stop> {
        Pipeline::new(self, plan, self.lower(plan, subgroup_size, precision)?)
    }
}

pub struct Pipeline<'a> {
    pub bench: &'a Workbench<'a>,
    pub plan: Rc<Plan>,
    pub simulation: Simulation,
    /// Each instruction with each block that holds it, sorted.
    blocks: Rc<[(Site, usize)]>,
}

/// One run of a scenario under the checks.
pub struct Trial {
    pub scenario: Scenario,
    pub ran: Ran,
    pub log: Log,
    pub reach: Reach,
    pub budget: Budget,
}

impl Trial {
    /// Whether it met the same sort of fault at the same instruction.
    pub fn has(&self, fault: &Fault) -> bool {
        self.log.faults.iter().any(|other| other.is_like(fault))
    }
}

/// What a run writes if every float has 64 bits until it is stored.
#[derive(Clone, Copy)]
pub struct TrueResults {
    /// The size of the largest float; infinite if any is not finite.
    pub largest: f64,
    /// Whether some value is far from that of the run itself.
    pub differ: bool,
}

/// One run at the usual subgroup size, and at another.
pub struct SizePair {
    pub trials: [Rc<Trial>; 2],
    /// The first use of the subgroup size as a number, or else the first subgroup operation.
    pub site: Site,
    /// The second scenario, in words.
    pub inputs: String,
}

/// How far a run came.
#[derive(Clone)]
pub struct Reach {
    blocks: Rc<[(Site, usize)]>,
    lanes: Vec<u16>,
}

impl Reach {
    /// The instructions that some invocation ran.
    pub fn sites(&self) -> impl Iterator<Item = Site> {
        let reached = self
            .blocks
            .iter()
            .filter(|&&(_, block)| self.lanes[block] > 0);
        reached.map(|&(site, _)| site)
    }

    /// The most invocations that ran this instruction at once.
    pub fn lanes_at(&self, site: Site) -> u16 {
        let from = self.blocks.partition_point(|&(other, _)| other < site);
        let holders = self.blocks[from..]
            .iter()
            .take_while(|&&(other, _)| other == site);
        holders
            .map(|&(_, block)| self.lanes[block])
            .max()
            .unwrap_or(0)
    }
}

impl<'a> Pipeline<'a> {
    pub fn new(bench: &'a Workbench<'a>, plan: &Plan, program: Program) -> Result<Self, Stop> {
        let mut blocks = Vec::new();
        for (number, block) in program.blocks.iter().enumerate() {
            let steps = program.steps[block.steps.clone()]
                .iter()
                .map(|step| step.site);
            blocks.extend(
                steps
                    .chain([block.site])
                    .chain(block.loop_site)
                    .map(|site| (site, number)),
            );
        }
        blocks.dedup();
        blocks.sort_unstable();
        let plan = Plan {
            local_size: program.local_size,
            job: plan.job.without_runs(),
            ..plan.clone()
        };
        Ok(Self {
            bench,
            simulation: Simulation::of(program, &plan.job)?,
            plan: plan.into(),
            blocks: blocks.into(),
        })
    }

    pub fn program(&self) -> &Program {
        self.simulation.program()
    }

    /// The same plan with another subgroup size or precision.
    pub fn with(&self, subgroup_size: u32, precision: Precision) -> Result<Self, Stop> {
        self.bench.pipeline(&self.plan, subgroup_size, precision)
    }

    pub fn true_results(&self, trial: &Trial) -> Result<TrueResults, Stop> {
        let run = &trial.scenario.run;
        let mut wide = self.with(self.program().subgroup_size, Precision::Wide)?;
        let truth = wide.run(
            run.clone(),
            trial.scenario.origins,
            trial.ran.portion(),
            Budget {
                run: u64::MAX,
                ..trial.budget
            },
        );
        let mut results = TrueResults {
            largest: if truth.log.has_non_finite_output {
                f64::INFINITY
            } else {
                0.0
            },
            differ: false,
        };
        for (index, (resource, part)) in self
            .plan
            .job
            .resources
            .iter()
            .zip(&self.plan.parts)
            .enumerate()
            .filter(|(_, (resource, _))| resource.output)
        {
            let [before, ours, theirs] = [
                &[][..],
                &trial.ran.written[index],
                &truth.ran.written[index],
            ]
            .map(|changes| run.contents[index].after(resource.size, changes));
            part.shape.each(0, resource.size, &mut |offset, scalar| {
                let [before, ours, theirs] =
                    [&before, &ours, &theirs].map(|bytes| scalar.read(&bytes[offset..]).float());
                if theirs != before && scalar.range().is_none() {
                    results.largest = results.largest.max(theirs.abs());
                }
                results.differ |=
                    (ours - theirs).abs() > (ours.abs().max(theirs.abs()) / 4.0).max(0.01);
            });
        }
        Ok(results)
    }

    /// Runs a trial again with the last workgroup and the last invocation first, if atomics could tell the difference.
    pub fn reversed(&self, trial: &Trial) -> Result<Option<(Self, Rc<Trial>)>, Stop> {
        let run = &trial.scenario.run;
        let has_atomics = self
            .program()
            .steps
            .iter()
            .any(|step| matches!(step.action, Action::Atomic(_)));
        let (Work::Grid(counts), true) = (&run.work, has_atomics && trial.ran.stopped.is_none())
        else {
            return Ok(None);
        };
        let mut groups = trial.ran.groups(*counts);
        groups.reverse();
        let mut program = self.bench.lower(
            &self.plan,
            self.program().subgroup_size,
            Precision::Declared,
        )?;
        program.reverses_atomics = true;
        let mut other = Self::new(self.bench, &self.plan, program)?;
        let budget = Budget {
            group: trial.ran.cost.saturating_mul(4).min(trial.budget.group),
            ..trial.budget
        };
        let trial = other.run(
            run.clone(),
            trial.scenario.origins,
            Portion::These(&groups),
            budget,
        );
        // A workgroup that waits for an earlier one never ends in this order.
        Ok(trial.ran.stopped.is_none().then_some((other, trial)))
    }

    /// The other subgroup sizes that it may meet on some device.
    pub fn other_subgroup_sizes(&self) -> Vec<u32> {
        let program = self.program();
        let may_meet_any = self.bench.may_vary_subgroup_size
            && program.uses_subgroups
            && self.plan.job.stage.has_workgroups()
            && self
                .bench
                .subject
                .variant
                .interface
                .cooperative_matrices
                .is_empty();
        SUBGROUP_SIZES
            .into_iter()
            .filter(|&size| may_meet_any && size != program.subgroup_size)
            .collect()
    }

    /// The first of `trials` is this pipeline's, and the second is that of `other`.
    pub fn pair_with(&self, other: &Pipeline, trials: [Rc<Trial>; 2]) -> SizePair {
        let program = self.program();
        let reached = || {
            program
                .steps
                .iter()
                .filter(|step| trials[0].reach.lanes_at(step.site) > 0)
        };
        let ports = Vec::from_iter(
            program
                .ports
                .iter()
                .filter(|port| port.is_subgroup_size())
                .map(|port| port.register),
        );
        let of_size = reached().find(|step| {
            program
                .inputs(step)
                .iter()
                .any(|input| ports.contains(input))
        });
        let operation = || reached().find(|step| matches!(step.action, Action::Subgroup(_)));
        let site = of_size
            .or_else(operation)
            .or_else(|| reached().next())
            .map_or(0, |step| step.site);
        SizePair {
            site,
            inputs: other.describe(&trials[1].scenario),
            trials,
        }
    }

    pub fn reach_of(&self, ran: &Ran) -> Reach {
        Reach {
            blocks: self.blocks.clone(),
            lanes: ran.reached.clone(),
        }
    }

    pub fn run(
        &mut self,
        run: Run,
        origins: Origins,
        portion: Portion,
        budget: Budget,
    ) -> Rc<Trial> {
        let (ran, log) = self.simulation.observed(&run, portion, budget);
        let program = self.program();
        let reached = program
            .blocks
            .iter()
            .zip(&ran.reached)
            .filter(|&(_, &lanes)| lanes > 0);
        let stretches = reached
            .flat_map(|(block, _)| &block.sites)
            .map(|sites| (sites.start, sites.end));
        self.bench.reached.borrow_mut().extend(stretches);
        self.bench.cost.set(self.bench.cost.get() + ran.cost);
        let scenario = Scenario {
            plan: self.plan.clone(),
            subgroup_size: program.subgroup_size,
            precision: program.precision,
            run,
            origins,
        };
        Rc::new(Trial {
            scenario,
            reach: self.reach_of(&ran),
            ran,
            log,
            budget,
        })
    }

    /// One of its scenarios, in words.
    pub fn describe(&self, Scenario { run, .. }: &Scenario) -> String {
        let program = self.program();
        let sides = |[x, y, z]: [u32; 3]| format!("{x}x{y}x{z}");
        let mut parts = Vec::new();
        if let Work::Grid(counts) = run.work {
            parts.push(format!(
                "{} workgroups of {}",
                sides(counts),
                sides(program.local_size)
            ));
        }
        parts.extend(
            program
                .uses_subgroups
                .then(|| format!("subgroups of {}", program.subgroup_size)),
        );
        let constants = described(&self.bench.subject.variant, &self.plan.job);
        parts.extend((!constants.is_empty()).then(|| format!("constants {constants}")));
        parts.extend(
            (program.precision == Precision::Relaxed).then(|| "`mediump` at 16 bits".into()),
        );
        parts.push(run.label.clone());
        parts.join("; ")
    }
}
