//! Whether two modules do the same on the simulator, bit for bit. It needs no variant and no manifest.

use super::excuses::{Screening, fault_beside};
use super::values::{Agreement, Tolerance, agreement};
use crate::devices::simulator::hazard::{Hazard, Hazards};
use crate::devices::simulator::number::{FloatOp, Operation};
use crate::devices::simulator::program::{Action, Precision, Program};
use crate::devices::simulator::{Budget, Portion, Ran, Simulation};
use crate::dispatch::job::{Job, Run, Written};
use crate::scenarios::plan::Plan;

/// An unoptimised module may take so many times the steps of an optimised one.
const SLOWER_BY: u64 = 16;

#[derive(Debug, PartialEq)]
pub enum Equivalence {
    Same,
    /// The run does something undefined in the reference too, or does not end, so it shows nothing.
    Undefined(Hazard),
    /// The tested module has this fault, and the reference does not.
    Faulty(&'static str),
    /// The reference wrote this instead, and met these hazards.
    Differs(Written, Hazards),
}

/// Holds a run of the tested module, in which it met `hazards` within `budget`, against `reference`. That is watched
/// for hazards only if the results call for it.
pub fn of_run(
    run: &Run,
    tested: &Ran,
    hazards: Hazards,
    budget: Budget,
    reference: &mut Simulation,
) -> Equivalence {
    let forbidding = hazards.forbidding(false);
    let more = |limit: u64| {
        if tested.stopped.is_some() {
            limit
        } else {
            limit.saturating_mul(SLOWER_BY)
        }
    };
    // A run that was stopped is held against the same workgroups, since others may have nothing to do.
    let (portion, for_run) = match (tested.stopped, tested.started.as_slice()) {
        (None, _) => (tested.portion(), u64::MAX),
        (Some(_), []) => (Portion::Whole, budget.run),
        (Some(_), started) => (Portion::These(started), u64::MAX),
    };
    let budget = Budget {
        turns: more(budget.turns),
        group: more(budget.group),
        run: for_run,
    };
    if forbidding.is_none() {
        let theirs = reference.unobserved(run, portion, budget);
        if theirs.stopped.is_none() && theirs.written == tested.written {
            return Equivalence::Same;
        }
    }
    let (theirs, log) = reference.observed(run, portion, budget);
    if let Some(fault) = fault_beside(
        Screening {
            hazards,
            cost: tested.cost,
        },
        Screening {
            hazards: log.hazards,
            cost: theirs.cost,
        },
    ) {
        return Equivalence::Faulty(fault);
    }
    match log
        .hazards
        .forbidding(false)
        .or(tested.stopped.map(|_| Hazard::LongLoop))
    {
        Some(hazard) => Equivalence::Undefined(hazard),
        None if theirs.written == tested.written => Equivalence::Same,
        // The simulator runs workgroups in one order.
        None => Equivalence::Differs(theirs.written, log.hazards.without(Hazard::GroupRace)),
    }
}

/// How often the program has each operation that rounds.
fn roundings(program: &Program) -> Vec<String> {
    let rounding = |action: &Action| match action {
        Action::Compute(Operation::Float(op, format))
            if !matches!(op, FloatOp::Min | FloatOp::Max) =>
        {
            Some(format!("{op:?}{format:?}"))
        }
        _ => None,
    };
    let mut all = Vec::from_iter(
        program
            .steps
            .iter()
            .filter_map(|step| rounding(&step.action)),
    );
    all.sort_unstable();
    all
}

/// Two modules with the same float operations, which can round differently only by doing them in another order.
/// With 64-bit floats that makes no difference, so any that is left there is a real one, however small.
pub struct SameOperations([Simulation; 2]);

impl SameOperations {
    /// `None` if an optimiser may have folded constants, or if partial results are rounded as they pass through memory.
    pub fn of(jobs: [&Job; 2], subgroup_size: u32) -> Option<Self> {
        let lowered = |job, precision| Simulation::new(job, subgroup_size, precision).ok();
        let [ours, theirs] = [
            lowered(jobs[0], Precision::Declared)?,
            lowered(jobs[1], Precision::Declared)?,
        ];
        let is_direct = |program: &Program| {
            program.shared.is_empty()
                && !program
                    .steps
                    .iter()
                    .any(|step| matches!(step.action, Action::Atomic(_)))
        };
        if roundings(ours.program()) != roundings(theirs.program())
            || !is_direct(ours.program())
            || !is_direct(theirs.program())
        {
            return None;
        }
        Some(Self([
            lowered(jobs[0], Precision::Wide)?,
            lowered(jobs[1], Precision::Wide)?,
        ]))
    }

    /// The agreement of a run whose results are `close`, once rounding is taken out of it.
    pub fn refined(
        &mut self,
        plan: &Plan,
        run: &Run,
        close: [&Written; 2],
        portion: Portion,
        budget: Budget,
    ) -> Agreement {
        let [ours, theirs] = self
            .0
            .each_mut()
            .map(|simulation| simulation.unobserved(run, portion, budget));
        let have_ended = ours.stopped.is_none() && theirs.stopped.is_none();
        match agreement(plan, run, [&ours.written, &theirs.written], Tolerance::Wide) {
            Agreement::Different { .. } if have_ended => {
                match agreement(plan, run, close, Tolerance::Exact) {
                    different @ Agreement::Different { .. } => different,
                    _ => Agreement::Close,
                }
            }
            _ => Agreement::Close,
        }
    }
}
