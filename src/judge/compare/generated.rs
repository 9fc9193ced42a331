//! Runs a variant on made-up inputs, and compares it with a reference when there is one.

use std::cell::OnceCell;
use std::ptr;

use rspirv::spirv::StorageClass;

use super::screen::Screen;
use super::values::{Agreement, agreement};
use crate::devices::simulator::hazard::{Hazard, Hazards};
use crate::dispatch::executor::Side;
use crate::dispatch::job::{Job, Outcome, Run};
use crate::judge::progress::{Progress, Stop};
use crate::manifest::Variant;
use crate::manifest::target::Stage;
use crate::report::{Comparison, Gap, Image, Step, Verdict};
use crate::scenarios::inputs::constants::{alternatives, described, specialised};
use crate::scenarios::inputs::fills::{self, Tier};
use crate::scenarios::inputs::plan::Plan;
use crate::spirv::needs::add_feature;
use crate::spirv::passes::{with_one_invocation, zero_variables};

/// A plan with runs of its own also takes one in this many of the fills.
const FILLS_APART: usize = 4;
const ZEROING: &str = "shaderZeroInitializeWorkgroupMemory";

impl Side<'_> {
    /// This side's module, changed so that right runs agree.
    fn job(&self, generated: &Generated, runs: Vec<Run>, alone: bool) -> Result<Job, Gap> {
        let (plan, mut subject) = (generated.plan, self.subject.clone());
        // Otherwise an index that screening saw as zero could be anything on hardware.
        if !generated.is_on_one_software_device() {
            let zeroed =
                |module| zero_variables(module, &[StorageClass::Function, StorageClass::Private]);
            subject.module = zeroed(&self.subject.module);
            for (stage, own) in subject.earlier.iter_mut().zip(&self.subject.earlier) {
                stage.module = zeroed(&own.module);
            }
        }
        if subject.usage.has_shared_memory {
            if !self.executor.device().has(ZEROING) {
                return Err(Gap::NoZeroedSharedMemory(
                    self.executor.device().name().to_owned(),
                ));
            }
            subject.module = zero_variables(&subject.module, &[StorageClass::Workgroup]);
            add_feature(
                &mut subject.variant.needs,
                ZEROING,
                subject.variant.target_env,
            );
        }
        let partner = subject.partner().or_else(|| plan.job.partner.clone());
        let mut enabled = subject.enabled();
        enabled
            .features
            .extend(plan.job.enabled.features.get("independentBlend").cloned());
        let module = if alone {
            with_one_invocation(&subject.module)
        } else {
            subject.module
        };
        let subgroup_size = subject.variant.required_subgroup_size;
        let mut runtime = plan.job.runtime.clone();
        runtime.printf = subject
            .debug_printf
            .or_else(|| subject.variant.interface.opencl?.printf);
        Ok(Job {
            runtime,
            enabled,
            module,
            partner,
            subgroup_size,
            runs,
            ..plan.job.clone()
        })
    }
}

pub struct Generated<'a> {
    pub plan: &'a Plan,
    pub tested: Side<'a>,
    pub reference: Option<Side<'a>>,
    pub screen: &'a dyn Screen,
    /// Further plans, each with runs of its own.
    pub explored: &'a [Plan],
    /// Every fill, once it has been needed. Plans that differ only in their constants share them.
    pub fills: &'a OnceCell<Vec<Run>>,
}

/// The runs that screening let through, with their hazards.
struct Screened {
    runs: Vec<Run>,
    hazards: Vec<Hazards>,
    /// Why the others were held back.
    held: Vec<Hazard>,
    /// A run on which screening alone shows a difference, and what that is.
    fault: Option<(Run, &'static str)>,
}

/// Two sides disagree, and no hazard explains it.
struct Difference {
    run: usize,
    report: String,
    images: Vec<Image>,
}

impl Generated<'_> {
    fn runs(&self, wanted: impl Fn(Tier) -> bool) -> Vec<Run> {
        fills::all()
            .filter(|fill| wanted(fill.tier))
            .map(|fill| fill.run(self.plan))
            .collect()
    }

    fn all_fills(&self) -> &[Run] {
        self.fills.get_or_init(|| self.runs(|_| true))
    }

    /// The module as it was built, on one tier of fills. Lavapipe takes any index but one past an array of
    /// descriptors or a buffer address, and a comparison will judge a loop that does not end. So only those are screened for.
    fn as_built(&self, tier: Tier) -> Job {
        let mut job = Job {
            runs: self.runs(|other| other == tier),
            ..self.plan.job.clone()
        };
        let has_descriptor_array = job.slots.iter().any(|slot| slot.resources.len() > 1);
        let follows_addresses = self.tested.subject.usage.follows_addresses;
        let avoided = [
            (Hazard::StrayAddress, follows_addresses),
            (Hazard::IndexOutOfRange, has_descriptor_array),
            (Hazard::LongLoop, self.reference.is_some()),
        ];
        if avoided.iter().any(|&(_, applies)| applies)
            && let Ok(screenings) = self.screen.screen(&job, self.tested.subgroup_size())
        {
            let mut unsafe_runs = screenings.iter().map(|seen| {
                avoided
                    .iter()
                    .any(|&(hazard, applies)| applies && seen.hazards.has(hazard))
            });
            job.runs.retain(|_| unsafe_runs.next() == Some(false));
        } else if follows_addresses {
            job.runs.clear();
        }
        job
    }

    /// Runs the variant, then compares it. Hardware gets only what screening has passed.
    pub fn run(&self, progress: &mut Progress) -> Result<(), Stop> {
        let on_lavapipe = self.tested.on_lavapipe();
        let first = if on_lavapipe {
            self.as_built(Tier::Always)
        } else {
            self.plan.job.clone()
        };
        if !progress.execute(self.tested.executor, &first)?.wrote() && on_lavapipe {
            progress.execute(self.tested.executor, &self.as_built(Tier::Large))?;
        }
        if on_lavapipe && self.reference.is_none() && progress.reached.contains(&Step::Ran) {
            return Ok(());
        }
        let mut comparison = self.rounds(progress)?;
        let alternatives = alternatives(&self.tested.subject.variant, self.plan);
        for plan in alternatives
            .iter()
            .chain(self.explored)
            .filter(|plan| self.both_can_run(plan))
        {
            if self.reference.is_some() || !progress.reached.contains(&Step::Wrote) {
                let with_constants = |stop| match stop {
                    Stop::Failed(cause) if !plan.job.constants.is_empty() => Stop::Failed(format!(
                        "with other constants ({}), {cause}",
                        described(&self.tested.subject.variant, &plan.job)
                    )),
                    other => other,
                };
                let some_fills = self.all_fills().iter().step_by(FILLS_APART);
                let own = OnceCell::from(Vec::from_iter(
                    plan.job.runs.iter().chain(some_fills).cloned(),
                ));
                comparison.join(
                    Generated {
                        plan,
                        fills: if plan.job.runs.is_empty() {
                            self.fills
                        } else {
                            &own
                        },
                        ..*self
                    }
                    .rounds(progress)
                    .map_err(with_constants)?,
                );
            }
        }
        let cause = comparison.gaps();
        if self.reference.is_some() {
            progress.compared(comparison);
        }
        if progress.reached.contains(&Step::Ran) {
            Ok(())
        } else {
            Err(Stop::Skipped(format!("created, but not run: {cause}")))
        }
    }

    fn both_can_run(&self, plan: &Plan) -> bool {
        let variant = &self.tested.subject.variant;
        let types = |variant: &Variant| {
            variant
                .interface
                .spec_constants
                .iter()
                .map(|constant| (constant.id, constant.element))
                .collect::<Vec<_>>()
        };
        self.sides().all(|side| {
            let (theirs, device) = (&side.subject.variant, side.executor.device());
            let job = Job {
                module: side.subject.module.clone(),
                ..plan.job.clone()
            };
            types(theirs) == types(variant)
                && device.refuses(&specialised(theirs, &job)).is_none()
                && device.refuses_job(&job).is_none()
        })
    }

    /// Tries whole work groups; then single invocations, if races or atomics kept some fill from being compared.
    fn rounds(&self, progress: &mut Progress) -> Result<Comparison, Stop> {
        let mut comparison = self.attempt(progress, false)?;
        let met = |hazard| comparison.left_out.contains(&Gap::Explained(hazard));
        let depends_on_order = met(Hazard::Race)
            || met(Hazard::AtomicOrder)
            || met(Hazard::DivergentBarrier)
            || comparison
                .left_out
                .contains(&Gap::Hazardous(Hazard::DivergentBarrier));
        let can_run_alone = self.plan.local_size != [1; 3]
            && self
                .tested
                .subject
                .variant
                .interface
                .cooperative_matrices
                .is_empty();
        if depends_on_order && can_run_alone {
            comparison.join(self.attempt(progress, true)?);
        }
        Ok(comparison)
    }

    fn sides(&self) -> impl Iterator<Item = Side<'_>> {
        self.reference.into_iter().chain([self.tested])
    }

    fn is_on_one_software_device(&self) -> bool {
        let tested = self.tested.executor.device();
        let is_alike = |side: Side| {
            (side.executor.device().kind, &side.executor.device().host)
                == (tested.kind, &tested.host)
        };
        !self.tested.is_fragile() && self.sides().all(is_alike)
    }

    fn side_by_side(&self, alone: bool) -> bool {
        !alone && (self.plan.job.stage != Stage::Compute || self.plan.local_size != [1; 3])
    }

    fn screened(&self, alone: bool) -> Result<Screened, Gap> {
        let runs = self.all_fills();
        let of_side = |side: Side| {
            let job = side.job(self, runs.to_vec(), alone)?;
            self.screen.screen(&job, side.subgroup_size())
        };
        let mut screenings = of_side(self.reference.unwrap_or(self.tested))?;
        let mut fault = None;
        if self
            .reference
            .is_some_and(|reference| !reference.subject.has_same_code(self.tested.subject))
        {
            for ((theirs, ours), run) in screenings.iter_mut().zip(of_side(self.tested)?).zip(runs)
            {
                fault = fault.or_else(|| Some((run.clone(), ours.fault_beside(theirs)?)));
                // Software survives a hazard, so one that only the variant under test meets can show as a difference.
                if self.tested.is_fragile() {
                    theirs.hazards.0 |= ours.hazards.0;
                }
            }
        }
        let mut hazards = Vec::from_iter(screenings.iter().map(|seen| seen.hazards));
        if self
            .sides()
            .all(|side| side.executor.device().has("robustBufferAccess2"))
        {
            hazards
                .iter_mut()
                .for_each(|hazards| hazards.0 &= !Hazard::PastBuffer.bit());
        }
        let on_hardware = self.sides().any(|side| side.is_fragile());
        let held = hazards
            .iter()
            .filter_map(|hazards| hazards.forbidding(on_hardware))
            .collect();
        let passed = runs
            .iter()
            .zip(hazards)
            .filter(|(_, hazards)| hazards.forbidding(on_hardware).is_none());
        let (runs, hazards) = passed.map(|(run, hazards)| (run.clone(), hazards)).unzip();
        Ok(Screened {
            runs,
            hazards,
            held,
            fault,
        })
    }

    /// One round of screening, running and comparing; with `alone`, in work groups of one invocation.
    fn attempt(&self, progress: &mut Progress, alone: bool) -> Result<Comparison, Stop> {
        let prepared = self.screened(alone).and_then(|screened| {
            Ok((
                self.tested.job(self, screened.runs.clone(), alone)?,
                screened,
            ))
        });
        let (job, screened) = match prepared {
            Ok(prepared) => prepared,
            Err(cause) => return Ok(Comparison::not_made(cause)),
        };
        let mut comparison = Comparison::default();
        if let Some((run, fault)) = screened.fault {
            let report = format!(
                "differs from the reference on {}: {fault}, and the reference does not",
                run.label
            );
            progress.compared(Comparison {
                verdict: Verdict::Different,
                ..comparison
            });
            progress.keep(Job {
                runs: vec![run],
                ..job
            });
            return Err(Stop::Failed(report));
        }
        screened
            .held
            .iter()
            .for_each(|&hazard| comparison.leave_out(Gap::Hazardous(hazard)));
        if job.runs.is_empty() {
            return Ok(comparison);
        }
        let ours = progress.execute(self.tested.executor, &job)?;
        let Some(reference) = self.reference else {
            return Ok(comparison);
        };
        let theirs = reference
            .job(self, screened.runs.clone(), alone)
            .and_then(|job| {
                let outcome = reference.executor.execute(&job);
                (outcome.failure().or(outcome.refusal.clone()))
                    .map_or(Ok(outcome), |cause| Err(Gap::ReferenceFailed(cause)))
            });
        match theirs {
            Ok(theirs) => self
                .compare(
                    &screened,
                    [&ours, &theirs],
                    reference,
                    alone,
                    &mut comparison,
                )
                .map_err(
                    |Difference {
                         run,
                         report,
                         images,
                     }| {
                        progress.keep_images(images);
                        progress.compared(Comparison {
                            verdict: Verdict::Different,
                            ..comparison.clone()
                        });
                        progress.keep(Job {
                            runs: vec![screened.runs[run].clone()],
                            ..job.clone()
                        });
                        Stop::Failed(report)
                    },
                )?,
            Err(cause) => comparison.leave_out(cause),
        }
        Ok(comparison)
    }

    /// Fails with the first run whose difference nothing explains.
    fn compare(
        &self,
        screened: &Screened,
        sides: [&Outcome; 2],
        reference: Side,
        alone: bool,
        comparison: &mut Comparison,
    ) -> Result<(), Difference> {
        let usages = [self.tested, reference].map(|side| &side.subject.usage);
        let low_precision = usages.iter().any(|usage| usage.low_precision);
        let uses_subgroups = (self.tested.subject.stages())
            .any(|stage| !stage.variant.needs.subgroup_operations.is_empty());
        let one_driver = self.is_on_one_software_device();
        let two_devices = !ptr::addr_eq(self.tested.executor, reference.executor);
        let widths = [self.tested, reference].map(|side| side.subgroup_size());
        let standing = [
            (
                Hazard::SubgroupSize,
                widths[0] != widths[1] && uses_subgroups,
            ),
            (
                Hazard::AtomicOrder,
                !one_driver && usages[1].has_atomics && self.side_by_side(alone),
            ),
            (
                Hazard::Rasterization,
                two_devices && self.plan.places_vertices(),
            ),
        ];
        let standing: u32 = standing
            .iter()
            .filter(|(_, holds)| *holds)
            .map(|(hazard, _)| hazard.bit())
            .sum();
        for (index, (run, hazards)) in screened.runs.iter().zip(&screened.hazards).enumerate() {
            match agreement(
                self.plan,
                run,
                sides.map(|side| &side.runs[index]),
                low_precision,
            ) {
                Agreement::Silent => {}
                Agreement::Equal => comparison.count(Verdict::Equal),
                Agreement::Close => comparison.count(Verdict::WithinTolerance),
                Agreement::Different {
                    report,
                    all_involve_non_finite,
                    images,
                } => {
                    // One driver settles what the specification leaves open in one way for both modules.
                    let explains = |hazard: &Hazard| {
                        !one_driver
                            || matches!(hazard, Hazard::Race | Hazard::UnsetValue)
                            || (*hazard == Hazard::FloatDomain && all_involve_non_finite)
                    };
                    let Some(hazard) = Hazards(hazards.0 | standing).iter().find(explains) else {
                        let how = if alone { " with one invocation" } else { "" };
                        return Err(Difference {
                            run: index,
                            images,
                            report: format!(
                                "differs from the reference on {}{how}: {report}",
                                run.label
                            ),
                        });
                    };
                    comparison.leave_out(Gap::Explained(hazard));
                }
            }
        }
        if comparison.fills == 0 && comparison.left_out.is_empty() {
            comparison.leave_out(Gap::NothingWritten);
        }
        Ok(())
    }
}
