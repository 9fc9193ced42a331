//! A variant with its constants set, ready to be run under the checks.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use rspirv::spirv::{Decoration, Op};

use super::findings::Sighting;
use crate::devices::simulator::observers::{Checks, Fault, Log};
use crate::devices::simulator::program::{Precision, Program, Site, Source};
use crate::devices::simulator::{Budget, Ran, Simulation};
use crate::dispatch::job::{Run, Work};
use crate::dispatch::runtime;
use crate::judge::progress::Stop;
use crate::manifest::EntryPoint;
use crate::manifest::target::Stage;
use crate::scenarios::inputs::constants::described;
use crate::scenarios::inputs::plan::Plan;
use crate::scenarios::subject::Subject;
use crate::spirv::ir::Instruction;

/// What all runs of one entry point share.
pub struct Shader<'a> {
    pub subject: &'a Subject,
    pub source: &'a Source<'a>,
    pub subgroup_size: u32,
    pub may_vary_subgroup_size: bool,
    /// The stretches of the module that some run has reached.
    pub reached: RefCell<BTreeSet<(Site, Site)>>,
    /// Of all runs, as budgets count it.
    pub cost: Cell<u64>,
}

impl<'a> Shader<'a> {
    pub fn new(
        subject: &'a Subject,
        source: &'a Source<'a>,
        subgroup_size: u32,
        may_vary_subgroup_size: bool,
    ) -> Self {
        Self {
            subject,
            source,
            subgroup_size,
            may_vary_subgroup_size,
            reached: RefCell::default(),
            cost: Cell::new(0),
        }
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
        self.source
            .index
            .module
            .every_global(Op::Decorate)
            .any(|instruction| {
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
        let job = runtime::supplied(&plan.job, subgroup_size)
            .map_err(|cause| Stop::Failed(cause.to_string()))?;
        Ok(Program::lower(self.source, &job, subgroup_size, precision)?)
    }

    pub fn rig(
        &'a self,
        plan: &Plan,
        subgroup_size: u32,
        precision: Precision,
    ) -> Result<Rig<'a>, Stop> {
        Rig::new(self, plan, self.lower(plan, subgroup_size, precision)?)
    }
}

pub struct Rig<'a> {
    pub shader: &'a Shader<'a>,
    /// With the run that was made last.
    pub plan: Plan,
    simulation: Simulation,
    /// Each instruction with each block that holds it, sorted.
    blocks: Rc<[(Site, usize)]>,
    pub is_strict: bool,
}

pub struct Observation {
    pub ran: Ran,
    pub log: Log,
    pub reach: Reach,
}

/// How far a run came.
#[derive(Clone)]
pub struct Reach {
    blocks: Rc<[(Site, usize)]>,
    lanes: Vec<u16>,
}

impl Reach {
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

impl<'a> Rig<'a> {
    pub fn new(shader: &'a Shader<'a>, plan: &Plan, program: Program) -> Result<Self, Stop> {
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
        Ok(Self {
            shader,
            plan: Plan {
                local_size: program.local_size,
                ..plan.clone()
            },
            simulation: Simulation::of(program, &plan.job)?,
            blocks: blocks.into(),
            is_strict: false,
        })
    }

    pub fn program(&self) -> &Program {
        self.simulation.program()
    }

    pub fn run(&mut self, run: Run, budget: Budget) -> Result<Observation, Stop> {
        self.plan.job.runs = vec![run];
        let job = runtime::supplied(&self.plan.job, self.program().subgroup_size);
        let job = job.map_err(|cause| Stop::Failed(cause.to_string()))?;
        let mut checks = Checks::new(self.program(), &job);
        checks.is_strict = self.is_strict;
        let ran = self.simulation.run(&job, &job.runs[0], budget, &mut checks);
        let reached = self
            .program()
            .blocks
            .iter()
            .zip(&ran.reached)
            .filter(|&(_, &lanes)| lanes > 0);
        let stretches = reached
            .flat_map(|(block, _)| &block.sites)
            .map(|sites| (sites.start, sites.end));
        self.shader.reached.borrow_mut().extend(stretches);
        self.shader.cost.set(self.shader.cost.get() + ran.cost);
        let reach = Reach {
            blocks: self.blocks.clone(),
            lanes: ran.reached.clone(),
        };
        Ok(Observation {
            ran,
            log: checks.log,
            reach,
        })
    }

    /// Of a fault in the run that was made last.
    pub fn sighting(&self, fault: &Fault) -> Sighting {
        Sighting::of(fault, self.program(), self.plan.job.stage, self.inputs())
    }

    /// The run that was made last, in words.
    pub fn inputs(&self) -> String {
        let (job, program) = (&self.plan.job, self.program());
        let sides = |[x, y, z]: [u32; 3]| format!("{x}x{y}x{z}");
        let dispatch = match job.runs[0].work {
            Work::Grid(counts) if job.stage == Stage::Compute => {
                format!(
                    "{} workgroups of {}",
                    sides(counts),
                    sides(program.local_size)
                )
            }
            _ => String::new(),
        };
        let constants = described(&self.shader.subject.variant, job);
        let parts = [
            dispatch,
            if program.uses_subgroups {
                format!("subgroups of {}", program.subgroup_size)
            } else {
                String::new()
            },
            if constants.is_empty() {
                constants
            } else {
                format!("constants {constants}")
            },
            if program.precision == Precision::Relaxed {
                "`mediump` at 16 bits".into()
            } else {
                String::new()
            },
            job.runs[0].label.clone(),
        ];
        Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("; ")
    }
}
