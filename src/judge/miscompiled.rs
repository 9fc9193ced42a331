//! Holds the module that ships against the unoptimised one, on trials that the latter has run.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::compare::equivalence::{self, Equivalence};
use super::compare::values::{Agreement, Tolerance, agreement};
use super::examination::Examination;
use crate::devices::simulator::hazard::Hazard;
use crate::devices::simulator::observers::{Cause, Fault, Words};
use crate::devices::simulator::program::{Precision, Source};
use crate::devices::simulator::{self, Budget, Simulation, Unsupported};
use crate::dispatch::job::{Job, Written};
use crate::manifest::target::Optimization;
use crate::scenarios::finding_kind::FindingKind;
use crate::scenarios::guesses::nudged;
use crate::scenarios::plan::constants::described;
use crate::scenarios::scenario::Scenario;
use crate::scenarios::stop::{Gap, Stop};
use crate::scenarios::subject::is_runtimes;
use crate::scenarios::trials::{Evidence, Nature, Sighting, Standing, Trial, Workbench};
use crate::spirv::binary::Module;

/// Until the repeated trials have cost so much, one is repeated even if it reaches no new instruction.
const SPARE_COST: u64 = 1 << 24;

/// The module that ships, beside the workbench of the unoptimised one.
struct Shipping<'a> {
    bench: &'a Workbench<'a>,
    source: Source<'a>,
    /// Our optimiser keeps every bit of a float. SPIRV-Tools folds and reorders them.
    keeps_floats: bool,
}

/// Whether every correct optimiser must give the trial's results again. On the simulator, workgroups always run in one
/// order, and an access past the end of a buffer always does the same.
fn binds_an_optimiser(trial: &Trial, keeps_floats: bool) -> bool {
    let is_harmless = |hazard| match hazard {
        Hazard::GroupRace
        | Hazard::PastBuffer
        | Hazard::OutOfBounds
        | Hazard::NarrowTexel
        | Hazard::SubgroupSize
        | Hazard::Rasterization => true,
        Hazard::FloatDomain | Hazard::RoundingTie => keeps_floats,
        _ => false,
    };
    let is_open = |fault: &Fault| {
        fault.cause.is_undefined()
            && Nature::of(fault.cause) != Nature::GroupRace
            && !matches!(
                fault.cause,
                Cause::PastResource(_) | Cause::BeforeResource(_)
            )
    };
    trial.scenario.precision == Precision::Declared
        && trial.ran.stopped.is_none()
        && trial.log.hazards.iter().all(is_harmless)
        && !trial.log.faults.iter().any(is_open)
}

/// Gives trials that together reach all that `trials` reach, and further cheap ones.
fn worth_repeating(mut trials: Vec<&Trial>) -> Vec<&Trial> {
    trials.sort_by_key(|trial| (!trial.ran.has_written, trial.ran.cost));
    let mut reached = FxHashSet::default();
    let mut cost = 0;
    trials.retain(|trial| {
        let known = reached.len();
        reached.extend(trial.reach.sites());
        cost += trial.ran.cost;
        reached.len() > known || cost <= SPARE_COST
    });
    trials
}

fn share_a_pipeline(a: &Scenario, b: &Scenario) -> bool {
    a.subgroup_size == b.subgroup_size && a.plan.job.constants == b.plan.job.constants
}

/// The first line of what differs in the results. What is printed is no result.
fn mismatch(
    scenario: &Scenario,
    shipped: &Written,
    source: &Written,
    tolerance: Tolerance,
) -> Option<String> {
    let mut shipped = shipped.clone();
    for (index, resource) in scenario.plan.job.resources.iter().enumerate() {
        if is_runtimes(&resource.name) {
            shipped[index].clone_from(&source[index]);
        }
    }
    match agreement(&scenario.plan, &scenario.run, [&shipped, source], tolerance) {
        Agreement::Different { report, .. } => {
            let lines = Vec::from_iter(report.lines().take(2));
            Some(
                lines
                    .join("; ")
                    .replace("the reference", "the unoptimised module"),
            )
        }
        _ => None,
    }
}

impl Shipping<'_> {
    fn simulation(
        &self,
        source: &Source,
        scenario: &Scenario,
        precision: Precision,
    ) -> Result<Simulation, Unsupported> {
        let job = Job {
            module: source.index.module.clone(),
            ..scenario.plan.job.without_runs()
        };
        let program = simulator::lower(source, &job, scenario.subgroup_size, precision)?;
        Simulation::of(program, &job)
    }

    /// Gives a trial on which the two modules differ, with the difference in words.
    fn first_difference<'t>(
        &self,
        mut trials: Vec<&'t Trial>,
    ) -> Result<Option<(&'t Trial, String)>, Unsupported> {
        while let Some(&first) = trials.first() {
            let mut shipped =
                self.simulation(&self.source, &first.scenario, Precision::Declared)?;
            for trial in trials.extract_if(.., |trial| {
                share_a_pipeline(&trial.scenario, &first.scenario)
            }) {
                if let Some(difference) = self.difference(trial, &mut shipped)? {
                    return Ok(Some((trial, difference)));
                }
            }
        }
        Ok(None)
    }

    fn difference(
        &self,
        trial: &Trial,
        shipped: &mut Simulation,
    ) -> Result<Option<String>, Unsupported> {
        let Trial {
            scenario,
            ran,
            log,
            budget,
            ..
        } = trial;
        let written = match equivalence::of_run(&scenario.run, ran, log.hazards, *budget, shipped) {
            // The second is about a fault of the unoptimised module, which has none here.
            Equivalence::Same | Equivalence::Faulty(_) => return Ok(None),
            Equivalence::Undefined(hazard) => {
                return Ok(Some(format!("only the optimised module has {hazard}")));
            }
            Equivalence::Differs(written, _) => written,
        };
        if self.keeps_floats {
            return Ok(mismatch(scenario, &written, &ran.written, Tolerance::Exact));
        }
        let tolerance = Tolerance::of(self.bench.subject.usage.low_precision);
        match mismatch(scenario, &written, &ran.written, tolerance) {
            Some(difference)
                if !self.comes_from_rounding(trial, tolerance)?
                    && !self.lies_on_an_edge(trial, shipped, tolerance)? =>
            {
                Ok(Some(difference))
            }
            _ => Ok(None),
        }
    }

    /// Whether the modules agree once the data is a little larger. Round data can land just where `floor` or a comparison
    /// jumps, and a folded constant then decides the side.
    fn lies_on_an_edge(
        &self,
        trial: &Trial,
        shipped: &mut Simulation,
        tolerance: Tolerance,
    ) -> Result<bool, Unsupported> {
        let plan = trial.scenario.plan.clone();
        let scenario = Scenario {
            run: nudged(&plan, &trial.scenario.run),
            plan,
            ..trial.scenario
        };
        let budget = Budget {
            run: u64::MAX,
            ..trial.budget
        };
        let mut source = self.simulation(&self.bench.source, &scenario, Precision::Declared)?;
        let [shipped, source] = [shipped, &mut source].map(|simulation| {
            simulation
                .unobserved(&scenario.run, trial.ran.portion(), budget)
                .written
        });
        Ok(mismatch(&scenario, &shipped, &source, tolerance).is_none())
    }

    /// Whether the modules agree once floats have 64 bits, or the source's own results hang on how floats are rounded.
    fn comes_from_rounding(
        &self,
        trial: &Trial,
        tolerance: Tolerance,
    ) -> Result<bool, Unsupported> {
        let scenario = &trial.scenario;
        let budget = Budget {
            run: u64::MAX,
            ..trial.budget
        };
        let widely = |source| {
            let mut simulation = self.simulation(source, scenario, Precision::Wide)?;
            Ok::<_, Unsupported>(
                simulation
                    .unobserved(&scenario.run, trial.ran.portion(), budget)
                    .written,
            )
        };
        let source = widely(&self.bench.source)?;
        let shipped = widely(&self.source)?;
        Ok(mismatch(scenario, &shipped, &source, tolerance).is_none()
            || mismatch(scenario, &trial.ran.written, &source, tolerance).is_some())
    }
}

fn sighting(
    bench: &Workbench,
    scenario: &Scenario,
    level: Optimization,
    difference: &str,
) -> Sighting {
    let mut inputs = scenario.run.label.clone();
    let constants = described(&bench.subject.variant, &scenario.plan.job);
    if !constants.is_empty() {
        inputs = format!("constants {constants}; {inputs}");
    }
    Sighting {
        kind: FindingKind::Miscompiled,
        words: Words {
            message: format!("the level `{level}` changes what the shader does"),
            labels: vec![(0, String::new())],
            subject: String::new(),
            advice: None,
        },
        inputs: format!("{inputs}: {difference}"),
        needs: Vec::new(),
        condition: None,
        // An optimiser must be right for all inputs, so guessed ones count as much as given ones.
        evidence: Evidence {
            nature: Nature::Other,
            is_undefined: true,
            standing: Standing::Given,
            guesses: BTreeSet::new(),
            is_avoided: false,
            has_condition: false,
            has_invented_constants: false,
        },
        is_unset_output: false,
        follows: None,
    }
}

impl Examination<'_> {
    /// Repeats trials with the module that ships, if the variant has one beside its own.
    pub fn try_shipped(&mut self, bench: &Workbench, trials: &[Rc<Trial>]) -> Result<(), Stop> {
        let Some(shipped) = &bench.subject.variant.shipped else {
            return Ok(());
        };
        let keeps_floats = shipped.level == Optimization::Fast && !shipped.is_by_declared_tool;
        let binding = trials
            .iter()
            .map(Rc::as_ref)
            .filter(|trial| binds_an_optimiser(trial, keeps_floats));
        let trials = worth_repeating(binding.collect());
        let compare = || -> Result<_, Box<dyn std::error::Error>> {
            let module = Module::from_bytes(&shipped.bytes)?;
            let source = Source::of(&module)?;
            Ok(Shipping {
                bench,
                source,
                keeps_floats,
            }
            .first_difference(trials)?)
        };
        let difference = compare().map_err(|cause| {
            Stop::Unchecked(
                Gap::Unsupported,
                format!("its optimised module could not be run: {cause}"),
            )
        })?;
        if let Some((trial, difference)) = difference {
            let found = sighting(bench, &trial.scenario, shipped.level, &difference);
            self.judge(bench, vec![found], &[]);
        }
        Ok(())
    }
}
