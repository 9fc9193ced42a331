//! A job's pipeline, ready to take any number of runs.

use super::machine::{Memory, Meter, Observer, Spent, Unobserved};
use super::program::{Precision, Program, Source};
use super::stages::{self, Shader, Surroundings};
use super::unsupported::Unsupported;
use crate::dispatch::job::{Job, Run, Work, Written};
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
    shader: Shader,
    partner: Option<Shader>,
}

pub struct Ran {
    pub written: Written,
    pub stopped: Option<Spent>,
    /// For each block of the program, the most lanes that ran it at once.
    pub reached: Vec<u16>,
    pub cost: u64,
}

impl Simulation {
    /// `source` is that of the job's module.
    pub fn new(
        source: &Source,
        job: &Job,
        subgroup_size: u32,
        precision: Precision,
    ) -> Result<Self, Unsupported> {
        Self::of(Program::lower(source, job, subgroup_size, precision)?, job)
    }

    pub fn of(program: Program, job: &Job) -> Result<Self, Unsupported> {
        let partner = job.for_partner().map(|job| {
            let program = Program::lower(
                &Source::of(&job.module)?,
                &job,
                program.subgroup_size,
                Precision::Declared,
            )?;
            Shader::new(program, BATCH)
        });
        let partner = partner.transpose()?;
        let width = match job.stage {
            Stage::Compute => (program.local_size.iter())
                .fold(1usize, |count, &side| count.saturating_mul(side as usize)),
            _ => BATCH,
        };
        Ok(Self {
            shader: Shader::new(program, width)?,
            partner,
        })
    }

    pub fn program(&self) -> &Program {
        &self.shader.program
    }

    /// `job` may differ from the one that this was made for in the sizes of its resources.
    pub fn run(
        &mut self,
        job: &Job,
        run: &Run,
        budget: Budget,
        observer: &mut dyn Observer,
    ) -> Ran {
        let meter_for = |shader: &Shader| Meter {
            cost: 0,
            reached: vec![0; shader.program.blocks.len()],
            most_turns: budget.turns,
            most_for_group: budget.group,
            most_for_run: budget.run,
        };
        let (mut memory, mut meter) = (
            Memory::new(self.program(), job, run),
            meter_for(&self.shader),
        );
        let mut own = Surroundings {
            memory: &mut memory,
            meter: &mut meter,
            observer,
        };
        let shader = &mut self.shader;
        let end = match (&run.work, &mut self.partner) {
            (&Work::Grid(counts @ [width, height, depth]), _) => {
                let row = move |y, z| (0..width).map(move |x| [x, y, z]);
                let groups = (0..depth).flat_map(|z| (0..height).flat_map(move |y| row(y, z)));
                stages::dispatch(shader, &mut own, groups, counts, false)
            }
            (Work::Groups(groups), _) => {
                stages::dispatch(shader, &mut own, groups.iter().copied(), [1; 3], true)
            }
            (&Work::Draw { vertices, extent }, Some(partner)) => {
                stages::draw(job, vertices, extent, &mut |is_vertex_stage, work| {
                    if is_vertex_stage == (job.stage == Stage::Vertex) {
                        return work(shader, &mut own);
                    }
                    let mut theirs = Surroundings {
                        memory: own.memory,
                        meter: &mut meter_for(partner),
                        observer: &mut Unobserved,
                    };
                    work(partner, &mut theirs)
                })
            }
            (Work::Draw { .. }, None) => Ok(()),
        };
        Ran {
            written: memory.written(run),
            stopped: end.err(),
            reached: meter.reached,
            cost: meter.cost,
        }
    }
}
