//! Lowers a module, with its specialisation constants set, to a [`Program`].
//!
//! Every value becomes a list of scalar registers, and so does every variable of one invocation. So composites
//! cost nothing at run time, and the machine needs to know few kinds of step.

mod arithmetic;
mod composites;
mod cooperative;
mod derivatives;
mod exchanges;
mod functions;
mod geometry;
mod globals;
mod glsl;
mod images;
mod instructions;
mod layout;
mod linear_algebra;
mod lowering;
mod matrix_elements;
mod memory_model;
mod modes;
mod packing;
mod pointers;
mod ports;
mod source;
mod steps;
mod subgroups;
mod synchronisation;
mod tensors;
mod tidy;
mod types;
mod vendor;

use self::functions::Inliner;
use self::lowering::Lowering;
pub use self::memory_model::{Class, Classes, Coherence, Scope, Semantics};
pub use self::source::Source;
pub use self::steps::*;
use super::unsupported::Unsupported;
use crate::dispatch::job::Job;

impl Program {
    /// Of `job`, the entry point, the constants and the numbers of resources and descriptors count.
    pub fn lower(
        source: &Source,
        job: &Job,
        subgroup_size: u32,
        precision: Precision,
    ) -> Result<Self, Unsupported> {
        let mut lowering = Lowering::new(source, job, precision);
        (lowering.program.subgroup_size, lowering.program.precision) = (subgroup_size, precision);
        let entry = lowering.entry_function()?;
        lowering.read_modes(entry)?;
        lowering.globals()?;
        lowering.program.local_size = lowering.local_size(entry)?;
        let mut inliner = Inliner::new(lowering);
        inliner.call(entry, Vec::new())?;
        inliner.lowering.outputs()?;
        let mut program = inliner.finish()?.program;
        tidy::drop_idle_steps(&mut program);
        program.exchanges = exchanges::of(&program);
        program.uses_subgroups |=
            job.stage.has_workgroups() && program.ports.iter().any(Port::is_about_subgroups);
        Ok(program)
    }

    /// After this a register no longer stands for one value, so it comes after any analysis.
    pub fn share_registers(&mut self) {
        tidy::share_registers(self);
    }
}
