//! A job's pipeline, ready to take any number of runs.

use super::hazard::Hazard;
use super::machine::{Memory, Meter, Observer, Spent, Unobserved};
use super::observers::{Checks, Log};
use super::program::{Precision, Program, Source};
use super::stages::sample::{self, Portion};
use super::stages::{self, Shader, Surroundings};
use super::unsupported::Unsupported;
use crate::dispatch::job::{Job, Run, Work, Written};
use crate::dispatch::runtime;
use crate::manifest::target::Stage;

/// Vertices or fragments that run at once: a whole number of the largest subgroups.
const BATCH: usize = 128;

/// Costs count steps times the lanes that take them. One is about a nanosecond.
#[derive(Clone, Copy)]
pub struct Budget {
    /// Of all loops in one workgroup.
    pub turns: u64,
    pub group: u64,
    pub run: u64,
}

pub struct Simulation {
    /// With no runs.
    job: Job,
    shader: Shader,
    partner: Option<Shader>,
    /// Whether an index outside a fixed length is a fault even if what it reads is never used.
    pub is_strict: bool,
}

pub struct Ran {
    pub written: Written,
    /// Whether it wrote to a resource, even if that changed no byte.
    pub has_written: bool,
    pub stopped: Option<Spent>,
    /// The workgroups that it started. None are listed if it was to run a whole dispatch or a draw.
    pub started: Vec<[u32; 3]>,
    is_sample: bool,
    /// For each block of the program, the most lanes that ran it at once.
    pub reached: Vec<u16>,
    pub cost: u64,
}

impl Ran {
    /// The workgroups that ran, if they were not all.
    pub fn sample(&self) -> Option<&[[u32; 3]]> {
        self.is_sample.then_some(&self.started)
    }

    /// The workgroups that ran, of a dispatch of this size.
    pub fn groups(&self, [width, height, depth]: [u32; 3]) -> Vec<[u32; 3]> {
        let all = || {
            (0..width * height * depth)
                .map(|at| [at % width, at / width % height, at / width / height])
                .collect()
        };
        self.sample().map_or_else(all, Vec::from)
    }

    /// What runs the same workgroups again.
    pub fn portion(&self) -> Portion<'_> {
        self.sample().map_or(Portion::Whole, Portion::These)
    }
}

/// Lowers the job's module, whose `source` this is, with the constants that its runtime supplies.
pub fn lower(
    source: &Source,
    job: &Job,
    subgroup_size: u32,
    precision: Precision,
) -> Result<Program, Unsupported> {
    let job = runtime::supplied(job, subgroup_size)
        .map_err(|cause| Unsupported::Runtime(cause.to_string()))?;
    Program::lower(
        source,
        &job,
        job.subgroup_size.unwrap_or(subgroup_size),
        precision,
    )
}

impl Simulation {
    pub fn new(job: &Job, subgroup_size: u32, precision: Precision) -> Result<Self, Unsupported> {
        Self::of(
            lower(&Source::of(&job.module)?, job, subgroup_size, precision)?,
            job,
        )
    }

    pub fn of(program: Program, job: &Job) -> Result<Self, Unsupported> {
        let partner = job.for_partner().map(|job| {
            let program = Program::lower(
                &Source::of(&job.module)?,
                &job,
                program.subgroup_size,
                program.precision,
            )?;
            Shader::new(program, BATCH)
        });
        let width = match job.stage {
            stage if stage.has_workgroups() => program
                .local_size
                .iter()
                .fold(1usize, |count, &side| count.saturating_mul(side as usize)),
            _ => BATCH,
        };
        Ok(Self {
            job: job.without_runs(),
            partner: partner.transpose()?,
            shader: Shader::new(program, width)?,
            is_strict: false,
        })
    }

    pub fn program(&self) -> &Program {
        &self.shader.program
    }

    /// The same run with all that the job's runtime supplies, if it supplies anything. Lowering has shown that it can.
    fn supplied(&self, run: &Run) -> Option<Run> {
        let runtime = &self.job.runtime;
        if runtime.opencl.is_none() && runtime.printf.is_none() {
            return None;
        }
        let job = Job {
            runs: vec![run.clone()],
            ..self.job.clone()
        };
        runtime::supplied(&job, self.program().subgroup_size)
            .ok()?
            .into_owned()
            .runs
            .pop()
    }

    /// Runs it under all the checks.
    pub fn observed(&mut self, run: &Run, portion: Portion, budget: Budget) -> (Ran, Log) {
        let mut checks = Checks::new(self.program(), &self.job, run);
        checks.is_strict = self.is_strict;
        let mut ran = self.run(run, portion, budget, &mut checks);
        if checks.have_given_up() {
            ran.stopped.get_or_insert(Spent::Run);
        }
        if ran.stopped.is_some() {
            checks.log.hazards.add(Hazard::LongLoop);
        }
        (ran, checks.log)
    }

    pub fn unobserved(&mut self, run: &Run, portion: Portion, budget: Budget) -> Ran {
        self.run(run, portion, budget, &mut Unobserved)
    }

    fn run(
        &mut self,
        run: &Run,
        portion: Portion,
        budget: Budget,
        observer: &mut dyn Observer,
    ) -> Ran {
        let supplied = self.supplied(run);
        let run = supplied.as_ref().unwrap_or(run);
        let Self {
            job,
            shader,
            partner,
            ..
        } = self;
        let meter_for = |shader: &Shader| Meter {
            cost: 0,
            reached: vec![0; shader.program.blocks.len()],
            most_turns: budget.turns,
            most_for_group: budget.group,
            most_for_run: budget.run,
        };
        let mut memory = Memory::new(&shader.program, job, run);
        let mut meter = meter_for(shader);
        let mut own = Surroundings {
            memory: &mut memory,
            meter: &mut meter,
            observer,
        };
        let mut started = Vec::new();
        let end = match (&run.work, partner) {
            (&Work::Grid(counts), _) => sample::run(
                counts,
                portion,
                &mut own,
                &mut started,
                &mut stages::workgroups(shader, counts, false),
            ),
            (Work::Groups(groups), _) => {
                let mut run_group = stages::workgroups(shader, [1; 3], true);
                groups
                    .iter()
                    .try_for_each(|&group| run_group(group, &mut own))
                    .map(|()| false)
            }
            (&Work::Draw { vertices, extent }, Some(partner)) => {
                let drawn = stages::draw(job, vertices, extent, &mut |is_vertex_stage, work| {
                    if is_vertex_stage == (job.stage == Stage::Vertex) {
                        return work(shader, &mut own);
                    }
                    let mut theirs = Surroundings {
                        memory: own.memory,
                        meter: &mut meter_for(partner),
                        observer: &mut Unobserved,
                    };
                    work(partner, &mut theirs)
                });
                drawn.map(|()| false)
            }
            (Work::Draw { .. }, None) => Ok(false),
        };
        Ran {
            written: memory.written(run),
            has_written: memory.has_written(),
            stopped: end.as_ref().err().copied(),
            started,
            is_sample: end.unwrap_or_default(),
            reached: meter.reached,
            cost: meter.cost,
        }
    }
}
