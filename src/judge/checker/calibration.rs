//! Finds values for what only the host knows: the workgroup size, and constants that have no usable default. The
//! values at which the shader behaves best are taken for those that it is meant for.

use super::evidence::root_faults;
use super::inputs::{self, Maker};
use super::rig::{Rig, Shader};
use super::{constants, workgroup};
use crate::devices::simulator::Budget;
use crate::devices::simulator::machine::Spent;
use crate::devices::simulator::observers::{Cause, Fault};
use crate::devices::simulator::program::{Precision, Program};
use crate::judge::progress::Stop;
use crate::scenarios::inputs::plan::Plan;

/// What a loop that does not end counts for, in faults.
const STUCK: usize = 4;
/// Each candidate after these have been spent is left untried.
const ALLOWANCE: u64 = 1 << 29;

#[derive(Clone, Copy, PartialEq)]
pub enum Constants {
    Usable,
    Guessed,
    /// The shader divides by zero with its defaults, and with every guess.
    Lacking,
}

/// `plan`, or the first one near it that can be lowered. Defaults may leave an array empty.
pub fn runnable(shader: &Shader, plan: Plan, subgroup_size: u32) -> Result<(Plan, Program), Stop> {
    let lower = |plan: &Plan| shader.lower(plan, subgroup_size, Precision::Declared);
    let stop = match lower(&plan) {
        Ok(program) => return Ok((plan, program)),
        Err(stop) => stop,
    };
    let mut others = constants::rescaled(shader, &plan).into_iter();
    others
        .find_map(|other| lower(&other).ok().map(|program| (other, program)))
        .ok_or(stop)
}

/// `program` is that of `plan`.
pub fn choose<'a>(
    shader: &'a Shader<'a>,
    plan: &Plan,
    program: &Program,
    maker: &mut Maker,
    budget: Budget,
) -> Result<(Rig<'a>, Constants), Stop> {
    let mut calibration = Calibration {
        shader,
        subgroup_size: program.subgroup_size,
        maker,
        budget,
    };
    let first = calibration.with_best_workgroup(plan, program)?;
    if !constants::has_free_numbers(shader, plan) || !calibration.lacks_constants(&first.plan)? {
        return Ok((first, Constants::Usable));
    }
    for guess in constants::guesses(shader, plan) {
        if let Ok(rig) = calibration.with_best_workgroup(&guess, program)
            && !calibration.lacks_constants(&rig.plan)?
        {
            return Ok((rig, Constants::Guessed));
        }
    }
    Ok((first, Constants::Lacking))
}

struct Calibration<'a, 'b> {
    shader: &'a Shader<'a>,
    subgroup_size: u32,
    maker: &'b mut Maker,
    budget: Budget,
}

impl<'a> Calibration<'a, '_> {
    /// Whether it divides by a zero that comes from constants alone.
    fn lacks_constants(&mut self, plan: &Plan) -> Result<bool, Stop> {
        let program = self
            .shader
            .lower(plan, self.subgroup_size, Precision::Declared)?;
        let fixed = constants::fixed_divisions(&program);
        if fixed.is_empty() {
            return Ok(false);
        }
        let seen = self.maker.run(
            &mut Rig::new(self.shader, plan, program)?,
            &inputs::usual()[0],
            self.budget,
        )?;
        let is_fixed = |fault: &Fault| {
            matches!(fault.cause, Cause::DivisionByZero { .. }) && fixed.contains(&fault.at.site)
        };
        Ok(seen.log.faults.iter().any(is_fixed))
    }

    /// The faults that a wrong size causes. A race does not count, since a small group could hide a real one.
    fn misfits(&mut self, rig: &mut Rig, enough: usize) -> Result<usize, Stop> {
        let ([round, _, long, ..], mut count) = (inputs::usual(), 0);
        for inputs in [round, long] {
            if count < enough {
                let seen = self.maker.run(rig, &inputs, self.budget)?;
                count += root_faults(&seen)
                    .filter(|fault| fault.cause.race().is_none())
                    .count();
                // A step that comes out as zero keeps a loop from the code in which the faults are.
                count += usize::from(seen.ran.stopped == Some(Spent::Group)) * STUCK;
            }
        }
        Ok(count)
    }

    fn with_best_workgroup(&mut self, plan: &Plan, program: &Program) -> Result<Rig<'a>, Stop> {
        let mut candidates = workgroup::candidates(self.shader, plan, program);
        if !program.shared.is_empty() {
            candidates.extend(constants::rescaled(self.shader, &candidates[0]));
        }
        let size_matters =
            candidates.len() > 1 && (!program.shared.is_empty() || program.uses_subgroups);
        let mut best = self
            .shader
            .rig(&candidates[0], self.subgroup_size, Precision::Declared)?;
        let mut fewest = if size_matters {
            self.misfits(&mut best, usize::MAX)?
        } else {
            0
        };
        for candidate in &candidates[1..] {
            if fewest > 0
                && self.shader.cost.get() < ALLOWANCE
                && let Ok(mut rig) =
                    self.shader
                        .rig(candidate, self.subgroup_size, Precision::Declared)
                && let count = self.misfits(&mut rig, fewest)?
                && count < fewest
            {
                (best, fewest) = (rig, count);
            }
        }
        Ok(best)
    }
}
