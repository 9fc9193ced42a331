//! Runs guessed inputs on a driver, and compares the results with a reference if there is one. The simulator tries each
//! run first, since bad inputs can hang a GPU.

use std::ptr;

use rspirv::spirv::StorageClass;

use super::comparison::{Comparison, Omission};
use super::equivalence::SameOperations;
use super::excuses::{Difference, Screening, fault_beside};
use super::values::{Agreement, Tolerance, agreement};
use crate::devices::simulator::hazard::{Hazard, Hazards};
use crate::devices::simulator::program::Precision;
use crate::devices::simulator::{Budget, Portion, Simulation, Unsupported};
use crate::dispatch::job::{Job, Outcome, Run};
use crate::judge::journal::{self, Journal};
use crate::judge::side::Side;
use crate::manifest::Variant;
use crate::manifest::target::Stage;
use crate::scenarios::plan::Plan;
use crate::scenarios::plan::constants::{described, specialised};
use crate::scenarios::stop::Stop;
use crate::spirv::needs::add_feature;
use crate::spirv::passes::{with_one_invocation, zero_variables};

const ZEROING: &str = "shaderZeroInitializeWorkgroupMemory";
/// The turns stay below the 65,535 at which some releases of lavapipe end loops by themselves.
const BUDGET: Budget = Budget {
    turns: 60_000,
    group: 1 << 27,
    run: 1 << 28,
};

/// What the simulator sees of each run of a job, in both stages of a program.
pub fn screen(job: &Job, subgroup_size: u32) -> Result<Vec<Screening>, Unsupported> {
    let mut all = vec![
        Screening {
            hazards: Hazards::default(),
            cost: 0
        };
        job.runs.len()
    ];
    let partner = job.for_partner().filter(|_| job.has_real_partner());
    for stage in partner.iter().chain([job]) {
        let mut simulation = Simulation::new(stage, subgroup_size, Precision::Declared)?;
        for (run, seen) in job.runs.iter().zip(&mut all) {
            let (ran, log) = simulation.observed(run, Portion::Whole, BUDGET);
            *seen = Screening {
                hazards: seen.hazards.with(log.hazards),
                cost: seen.cost + ran.cost,
            };
        }
    }
    Ok(all)
}

pub struct OnDrivers<'a> {
    pub tested: Side<'a>,
    pub reference: Option<Side<'a>>,
}

/// The runs that screening has let through, each with its hazards.
#[derive(Default)]
struct Screened {
    runs: Vec<Run>,
    hazards: Vec<Hazards>,
    /// Why the others were held back.
    held: Vec<Hazard>,
    /// A run on which screening alone shows a difference, and what that is.
    fault: Option<(Run, &'static str)>,
}

impl OnDrivers<'_> {
    fn sides(&self) -> impl Iterator<Item = Side<'_>> {
        self.reference.into_iter().chain([self.tested])
    }

    fn is_one_software_device(&self) -> bool {
        let tested = self.tested.device();
        !self.tested.is_fragile()
            && self.sides().all(|side| {
                (side.device().kind, &side.device().host) == (tested.kind, &tested.host)
            })
    }

    pub fn can_run(&self, plan: &Plan) -> bool {
        let types = |variant: &Variant| {
            Vec::from_iter(
                variant
                    .interface
                    .spec_constants
                    .iter()
                    .map(|constant| (constant.id, constant.element)),
            )
        };
        self.sides().all(|side| {
            let theirs = &side.subject.variant;
            let job = Job {
                module: side.subject.module.clone(),
                ..plan.job.clone()
            };
            types(theirs) == types(&self.tested.subject.variant)
                && side.device().refuses(&specialised(theirs, &job)).is_none()
                && journal::obstacle(side.executor, &job).is_none()
        })
    }

    /// A side's job, with its module changed so that right runs agree.
    fn job(&self, side: Side, plan: &Plan, runs: &[Run], is_alone: bool) -> Result<Job, Omission> {
        let mut subject = side.subject.clone();
        // Otherwise an index that screening saw as zero could be anything on hardware.
        if !self.is_one_software_device() {
            for module in subject
                .earlier
                .iter_mut()
                .map(|stage| &mut stage.module)
                .chain([&mut subject.module])
            {
                *module = zero_variables(module, &[StorageClass::Function, StorageClass::Private]);
            }
        }
        if subject.usage.has_shared_memory {
            if !side.device().has(ZEROING) {
                return Err(Omission::NoZeroedSharedMemory(
                    side.device().name().to_owned(),
                ));
            }
            subject.module = zero_variables(&subject.module, &[StorageClass::Workgroup]);
            add_feature(
                &mut subject.variant.needs,
                ZEROING,
                subject.variant.target_env,
            );
        }
        let mut job = Job {
            partner: subject.partner().or_else(|| plan.job.partner.clone()),
            enabled: subject.enabled(),
            module: if is_alone {
                with_one_invocation(&subject.module)
            } else {
                subject.module
            },
            subgroup_size: subject.variant.required_subgroup_size,
            runs: runs.to_vec(),
            ..plan.job.clone()
        };
        job.enabled
            .features
            .extend(plan.job.enabled.features.get("independentBlend").cloned());
        job.runtime.printf = subject
            .debug_printf
            .or_else(|| subject.variant.interface.opencl?.printf);
        Ok(job)
    }

    /// Tries whole workgroups; then single invocations, if races or atomics kept some run from being compared.
    pub fn run(
        &self,
        plan: &Plan,
        runs: &[Run],
        journal: &mut Journal,
    ) -> Result<Comparison, Stop> {
        let mut comparison = self.round(plan, runs, false, journal)?;
        if comparison.depends_on_order() && self.tested.subject.can_run_alone(plan.local_size) {
            comparison.join(self.round(plan, runs, true, journal)?);
        }
        Ok(comparison)
    }

    fn screened(&self, plan: &Plan, runs: &[Run], is_alone: bool) -> Result<Screened, Omission> {
        let of_side = |side: Side| {
            screen(&self.job(side, plan, runs, is_alone)?, side.subgroup_size())
                .map_err(|cause| Omission::Unscreened(cause.to_string()))
        };
        let theirs = of_side(self.reference.unwrap_or(self.tested))?;
        let differs = self
            .reference
            .is_some_and(|reference| !reference.subject.has_same_code(self.tested.subject));
        let ours = if differs {
            of_side(self.tested)?
        } else {
            theirs.clone()
        };
        let is_robust = self
            .sides()
            .all(|side| side.device().has("robustBufferAccess2"));
        let on_hardware = self.sides().any(|side| side.is_fragile());
        let mut screened = Screened::default();
        for ((run, ours), theirs) in runs.iter().zip(ours).zip(theirs) {
            screened.fault = screened
                .fault
                .or_else(|| Some((run.clone(), fault_beside(ours, theirs)?)));
            // Software survives a hazard, so one that only the variant under test meets can show as a difference.
            let hazards = if self.tested.is_fragile() {
                theirs.hazards.with(ours.hazards)
            } else {
                theirs.hazards
            };
            let is_stray = ours
                .hazards
                .has(Hazard::StrayAddress)
                .then_some(Hazard::StrayAddress);
            match hazards.forbidding(on_hardware).or(is_stray) {
                Some(hazard) => screened.held.push(hazard),
                None => {
                    screened.runs.push(run.clone());
                    screened.hazards.push(if is_robust {
                        hazards.without(Hazard::PastBuffer)
                    } else {
                        hazards
                    });
                }
            }
        }
        Ok(screened)
    }

    fn round(
        &self,
        plan: &Plan,
        runs: &[Run],
        is_alone: bool,
        journal: &mut Journal,
    ) -> Result<Comparison, Stop> {
        let prepared = self.screened(plan, runs, is_alone).and_then(|screened| {
            Ok((
                self.job(self.tested, plan, &screened.runs, is_alone)?,
                screened,
            ))
        });
        let (job, screened) = match prepared {
            Ok(prepared) => prepared,
            Err(cause) => return Ok(Comparison::not_made(cause)),
        };
        let constants = described(&self.tested.subject.variant, &plan.job);
        let constants = if constants.is_empty() {
            constants
        } else {
            format!(", with the constants {constants}")
        };
        let how = constants
            + if is_alone {
                ", with one invocation"
            } else {
                ""
            };
        if let Some((run, fault)) = &screened.fault {
            return Err(Difference::of_fault(fault).into_stop(&job, run, &how, journal));
        }
        let mut comparison = Comparison::default();
        for &hazard in &screened.held {
            comparison.leave_out(Omission::Hazardous(hazard));
        }
        if job.runs.is_empty() {
            return Ok(comparison);
        }
        let ours = journal.execute(self.tested.executor, &job)?;
        let Some(reference) = self.reference else {
            return Ok(comparison);
        };
        let (their_job, theirs) = match self
            .job(reference, plan, &job.runs, is_alone)
            .and_then(|job| Ok((job.without_runs(), results(reference, &job)?)))
        {
            Ok(both) => both,
            Err(cause) => {
                comparison.leave_out(cause);
                return Ok(comparison);
            }
        };
        let is_one_device = self.is_one_software_device();
        let standing = self.standing_hazards(reference, plan, is_alone);
        let tolerance = Tolerance::of(self.sides().any(|side| side.subject.usage.low_precision));
        let mut same_operations = None;
        for (index, (run, hazards)) in job.runs.iter().zip(screened.hazards).enumerate() {
            let written = [&ours.runs[index], &theirs.runs[index]];
            let mut found = agreement(plan, run, written, tolerance);
            if let (Agreement::Close, true) = (&found, is_one_device)
                && let Some(same) = same_operations.get_or_insert_with(|| {
                    SameOperations::of([&job, &their_job], self.tested.subgroup_size())
                })
            {
                found = same.refined(plan, run, written, Portion::Whole, BUDGET);
            }
            comparison
                .add(found, hazards.with(standing), is_one_device)
                .map_err(|difference| difference.into_stop(&job, run, &how, journal))?;
        }
        Ok(comparison)
    }

    /// What can make the two sides differ on any run.
    fn standing_hazards(&self, reference: Side, plan: &Plan, is_alone: bool) -> Hazards {
        let uses_subgroups = self
            .tested
            .subject
            .stages()
            .any(|stage| !stage.variant.needs.subgroup_operations.is_empty());
        let are_side_by_side =
            !is_alone && (plan.job.stage != Stage::Compute || plan.local_size != [1; 3]);
        let all = [
            (
                Hazard::SubgroupSize,
                uses_subgroups && self.tested.subgroup_size() != reference.subgroup_size(),
            ),
            (
                Hazard::AtomicOrder,
                reference.subject.usage.has_atomics && are_side_by_side,
            ),
            (
                Hazard::Rasterization,
                plan.places_vertices() && !ptr::addr_eq(self.tested.executor, reference.executor),
            ),
        ];
        all.into_iter()
            .filter(|&(_, holds)| holds)
            .map(|(hazard, _)| hazard)
            .collect()
    }
}

fn results(reference: Side, job: &Job) -> Result<Outcome, Omission> {
    Journal::default()
        .execute(reference.executor, job)
        .map_err(|stop| Omission::ReferenceFailed(stop.into_cause()))
}
