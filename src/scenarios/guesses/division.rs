//! Finds divisions that are done as a product and a shift, for which the host works out a multiplier and a shift.
//!
//! The quotient is `(high(n * multiplier) + n) >> shift`. The divisor shows where the remainder is taken.

use super::flow::Flow;
use crate::devices::simulator::number::{IntegerOp, Operation};
use crate::devices::simulator::program::{Action, Register};
use crate::dispatch::data::Number;

const DEEPEST: usize = 6;

/// A value that depends on uniforms alone.
enum Formula {
    Constant(u64),
    Uniform(usize),
    Apply(Operation, Vec<Formula>),
}

impl Formula {
    fn of(flow: &Flow, register: Register, depth: usize) -> Option<Self> {
        let leaf = flow
            .constant(register)
            .map(Self::Constant)
            .or(flow.uniform(register).map(Self::Uniform));
        leaf.or_else(|| {
            let step = flow
                .definition(flow.original(register))
                .filter(|_| depth < DEEPEST)?;
            let Action::Compute(operation @ Operation::Integer(..)) = step.action else {
                return None;
            };
            let operands = flow
                .program
                .inputs(step)
                .iter()
                .map(|&input| Self::of(flow, input, depth + 1));
            Some(Self::Apply(operation, operands.collect::<Option<_>>()?))
        })
    }

    fn value(&self, uniforms: &[Number]) -> u64 {
        match self {
            &Self::Constant(value) => value,
            &Self::Uniform(index) => u64::from(uniforms[index].whole().unwrap_or(0) as u32),
            Self::Apply(operation, operands) => {
                operation
                    .apply([0, 1, 2].map(|at| operands[at].value(uniforms)))
                    .0
            }
        }
    }
}

pub struct Division {
    multiplier: usize,
    /// It may be one field of the uniform.
    shift: (usize, Formula),
    /// The divisor is their product.
    factors: Vec<Formula>,
}

fn operands_of(flow: &Flow, register: Register, wanted: IntegerOp) -> Option<[Register; 2]> {
    let step = flow.definition(flow.original(register))?;
    let inputs = flow.program.inputs(step);
    matches!(step.action, Action::Compute(Operation::Integer(op, 32)) if op == wanted)
        .then(|| [inputs[0], inputs[1]])
}

impl Division {
    /// The division of which the register holds the quotient, or the quotient times some factors.
    fn behind(flow: &Flow, register: Register, depth: usize) -> Option<Self> {
        if let Some([a, b]) =
            operands_of(flow, register, IntegerOp::Mul).filter(|_| depth < DEEPEST)
        {
            let (quotient, factor) = if flow.past(a).varies { (a, b) } else { (b, a) };
            let mut division = Self::behind(flow, quotient, depth + 1)?;
            division.factors.push(Formula::of(flow, factor, 0)?);
            return Some(division);
        }
        let [sum, shift] = operands_of(flow, register, IntegerOp::UShiftRight)?;
        let terms = operands_of(flow, sum, IntegerOp::Add)?;
        let product = terms
            .into_iter()
            .find_map(|term| operands_of(flow, term, IntegerOp::UMulHigh))?;
        Some(Self {
            multiplier: product
                .into_iter()
                .find_map(|factor| flow.uniform(factor))?,
            shift: (
                flow.past(shift).principal.iter().next()?,
                Formula::of(flow, shift, 0)?,
            ),
            factors: Vec::new(),
        })
    }

    pub fn all(flow: &Flow) -> Vec<Self> {
        let mut all = Vec::<Self>::new();
        for step in &flow.program.steps {
            let register = match step.action {
                Action::Compute(Operation::Integer(IntegerOp::Sub, _)) => {
                    flow.program.inputs(step)[1]
                }
                Action::Compute(Operation::Integer(IntegerOp::UShiftRight, _)) => {
                    flow.program.outputs(step)[0]
                }
                _ => continue,
            };
            if let Some(found) = Self::behind(flow, register, 0) {
                match all
                    .iter_mut()
                    .find(|known| known.multiplier == found.multiplier)
                {
                    Some(known) if known.factors.is_empty() => *known = found,
                    Some(_) => {}
                    None => all.push(found),
                }
            }
        }
        all
    }

    /// Gives the multipliers and the shifts the values that suit their divisors. One that does not show is `usual`.
    pub fn settle(all: &[Self], values: &mut [Number], usual: u64) {
        for division in all {
            values[division.shift.0] = Number::Int(0);
        }
        for Self {
            multiplier,
            shift: (holder, field),
            factors,
        } in all
        {
            let product = factors
                .iter()
                .map(|factor| factor.value(values))
                .reduce(u64::saturating_mul);
            let divisor = product.unwrap_or(usual).clamp(1, 1 << 31);
            let shift = u64::from(divisor.next_power_of_two().ilog2());
            values[*multiplier] =
                Number::Int(((((1 << shift) - divisor) << 32) / divisor + 1).into());
            let others = values[*holder].whole().unwrap_or(0);
            for place in (0..32).rev() {
                values[*holder] = Number::Int(others | i128::from(shift << place));
                if field.value(values) == shift {
                    break;
                }
            }
        }
    }
}
