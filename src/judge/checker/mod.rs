//! Finds faults with the simulator: makes up inputs that reach a shader's code, decides which of the faults that
//! they cause are to be believed, and points at the lines that the user wrote.

mod calibration;
mod case;
mod comparisons;
mod constants;
mod conventions;
mod coverage;
mod evidence;
mod exploration;
mod findings;
mod inputs;
mod lines;
mod rig;
mod settings;
mod subgroup_sizes;
mod workgroup;

use std::sync::{Mutex, MutexGuard};

use self::coverage::Coverage;
use self::findings::Findings;
pub use self::findings::allowed_in;
use self::lines::Lines;
pub use self::lines::{Line, SourceLines};
use self::rig::Shader;
use super::inspector::{Exploration, Inspector};
use super::progress::Stop;
use crate::devices::simulator::Unsupported;
use crate::devices::simulator::program::Source;
use crate::report::Finding;
use crate::scenarios::inputs::plan::Plan;
use crate::scenarios::subject::Subject;

pub struct Checker<'a> {
    /// Without them, a finding has only its template's name.
    sources: Option<&'a dyn SourceLines>,
    tries_other_subgroup_sizes: bool,
    coverage: Mutex<Coverage>,
}

impl From<Unsupported> for Stop {
    fn from(cause: Unsupported) -> Self {
        Self::Skipped(cause.to_string())
    }
}

impl<'a> Checker<'a> {
    pub fn new(sources: Option<&'a dyn SourceLines>, tries_other_subgroup_sizes: bool) -> Self {
        Self {
            sources,
            tries_other_subgroup_sizes,
            coverage: Mutex::default(),
        }
    }

    /// The lines that all runs so far have reached.
    pub fn coverage(&self) -> MutexGuard<'_, Coverage> {
        self.coverage
            .lock()
            .expect("nothing panics under this lock")
    }

    fn with_shader<T>(
        &self,
        subject: &Subject,
        subgroup_size: u32,
        work: impl FnOnce(&Shader, &mut Findings) -> Result<T, Stop>,
    ) -> Result<(T, Vec<Finding>), Stop> {
        let source = Source::of(&subject.module)?;
        let lines = Lines::of(&source.index, &subject.variant, self.sources);
        let may_vary =
            self.tries_other_subgroup_sizes && subject.variant.required_subgroup_size.is_none();
        let shader = Shader::new(subject, &source, subgroup_size, may_vary);
        let mut findings = Findings::new(&lines);
        let result = work(&shader, &mut findings);
        let reached = lines.coverage(&shader.reached.borrow());
        (self
            .coverage
            .lock()
            .expect("nothing panics under this lock"))
        .add(&subject.variant.name, reached);
        Ok((result?, findings.into_list()))
    }
}

impl Inspector for Checker<'_> {
    fn explore(
        &self,
        subject: &Subject,
        plan: &Plan,
        subgroup_size: u32,
    ) -> Result<Exploration, Stop> {
        let (exploration, findings) =
            self.with_shader(subject, subgroup_size, |shader, findings| {
                exploration::explore(shader, plan, findings)
            })?;
        Ok(Exploration {
            findings,
            ..exploration
        })
    }

    fn inspect_case(
        &self,
        subject: &Subject,
        plan: &Plan,
        subgroup_size: u32,
        in_full: bool,
    ) -> Result<Vec<Finding>, Stop> {
        let inspect = if in_full { case::inspect } else { case::screen };
        let of_stage = |stage: &Subject, plan: &Plan| {
            let work = |shader: &Shader, findings: &mut Findings| inspect(shader, plan, findings);
            self.with_shader(stage, subgroup_size, work)
                .map(|((), findings)| findings)
        };
        let mut findings = Vec::new();
        if let Some(vertex) = subject.earlier.first()
            && let Some(job) = plan.job.for_partner()
        {
            findings = of_stage(
                vertex,
                &Plan {
                    job,
                    ..plan.clone()
                },
            )?;
        }
        findings.extend(of_stage(subject, plan)?);
        Ok(findings)
    }
}
