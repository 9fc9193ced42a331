//! Learns from a program what it does with each uniform, and so which values would take it down other branches.

use rustc_hash::FxHashMap;

use super::uniforms::Uniform;
use crate::devices::simulator::address::{self, PUSH_REGION};
use crate::devices::simulator::machine::resource_at;
use crate::devices::simulator::number::{IntegerOp, Operation, signed};
use crate::devices::simulator::program::{Action, End, Program, Register, Site, Step};
use crate::dispatch::data::Number;
use crate::dispatch::job::Job;

/// Of the values that a uniform can take as an index.
const MOST_INDEXES: u32 = 4;

/// A value that the program singles out for a uniform.
#[derive(Clone, Copy, PartialEq)]
pub struct Hint {
    pub uniform: usize,
    pub value: Number,
    /// The instruction that does so.
    pub site: Site,
    /// Whether that compares the uniform with just this value, so that its author expects it.
    pub is_expected: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Role {
    pub is_read: bool,
    /// Whether anything is done with it beside comparing it with constants.
    pub is_computed_with: bool,
    pub is_index: bool,
}

#[derive(Default)]
pub struct Uses {
    pub hints: Vec<Hint>,
    /// One for each uniform.
    pub roles: Vec<Role>,
    constants: FxHashMap<Register, u64>,
    /// The uniform that a register was last given, in the order of the program.
    origins: FxHashMap<Register, usize>,
}

impl Uses {
    /// For a shader that the simulator cannot read.
    pub fn unknown(uniforms: &[Uniform]) -> Self {
        Self {
            roles: vec![
                Role {
                    is_read: true,
                    is_computed_with: true,
                    is_index: false
                };
                uniforms.len()
            ],
            ..Self::default()
        }
    }

    /// `program` does not share its registers yet.
    pub fn of(program: &Program, job: &Job, uniforms: &[Uniform]) -> Self {
        let mut found = Self {
            hints: Vec::new(),
            roles: vec![Role::default(); uniforms.len()],
            constants: program.constants.iter().copied().collect(),
            origins: FxHashMap::default(),
        };
        let places: FxHashMap<_, _> = uniforms
            .iter()
            .zip(0..)
            .map(|(uniform, index)| ((uniform.holder, uniform.offset), index))
            .collect();
        for block in &program.blocks {
            for step in &program.steps[block.steps.clone()] {
                found.follow(program, step);
                if let Action::Load(access) = &step.action
                    && let Some(&base) = found.constants.get(&program.inputs(step)[0])
                    && let holder = resource_at(job, base)
                    && (holder.is_some() || address::region(base) == PUSH_REGION)
                {
                    for (&(offset, _), &output) in access.fields.iter().zip(program.outputs(step)) {
                        let place = (holder, (address::offset(base) + i64::from(offset)) as usize);
                        found
                            .origins
                            .extend(places.get(&place).map(|&uniform| (output, uniform)));
                    }
                }
            }
            if let End::Switch {
                selector, cases, ..
            } = &block.end
                && let Some(&uniform) = found.origins.get(selector)
            {
                found.roles[uniform].is_read = true;
                cases.iter().for_each(|&(value, _)| {
                    found.hint(uniform, Number::Int(value.into()), block.site, true)
                });
            }
        }
        found
    }

    fn hint(&mut self, uniform: usize, value: Number, site: Site, is_expected: bool) {
        let is_known = |hint: &Hint| {
            (hint.uniform, hint.value) == (uniform, value) && hint.is_expected >= is_expected
        };
        if !self.hints.iter().any(is_known) {
            self.hints.push(Hint {
                uniform,
                value,
                site,
                is_expected,
            });
        }
    }

    fn follow(&mut self, program: &Program, step: &Step) {
        let (inputs, outputs) = (program.inputs(step), program.outputs(step));
        let first = inputs
            .first()
            .and_then(|input| self.origins.get(input))
            .copied();
        if let (
            Some(uniform),
            Action::Copy | Action::Read(_) | Action::Compute(Operation::Resize { .. }),
        ) = (first, &step.action)
        {
            self.origins.insert(outputs[0], uniform);
            return;
        }
        for (position, input) in inputs.iter().enumerate() {
            let Some(&uniform) = self.origins.get(input) else {
                continue;
            };
            let other = inputs
                .iter()
                .find(|other| *other != input)
                .and_then(|other| self.constants.get(other));
            self.roles[uniform].is_read = true;
            let is_compared = match (&step.action, other) {
                (&Action::Compute(operation), Some(&constant)) => {
                    self.compare(uniform, operation, position == 0, constant, step.site)
                }
                (Action::Index(indexing), _) if position == 1 && indexing.length.is_some() => {
                    self.roles[uniform].is_index = true;
                    let indexes = 0..indexing.length.unwrap_or(0).min(MOST_INDEXES);
                    indexes.for_each(|index| {
                        self.hint(uniform, Number::Int(index.into()), step.site, false)
                    });
                    true
                }
                _ => false,
            };
            self.roles[uniform].is_computed_with |= !is_compared;
        }
        outputs
            .iter()
            .for_each(|output| _ = self.origins.remove(output));
    }

    /// Adds a value for each outcome, if the operation is a comparison or tests bits.
    fn compare(
        &mut self,
        uniform: usize,
        operation: Operation,
        is_first: bool,
        constant: u64,
        site: Site,
    ) -> bool {
        use IntegerOp::*;
        let (op, value) = match operation {
            Operation::Integer(op, bits) => (op, i128::from(signed(constant, bits))),
            Operation::Compare(_) => {
                let value = f64::from_bits(constant);
                self.hint(uniform, Number::Float(value), site, false);
                self.hint(uniform, Number::Float(value + 0.5), site, false);
                return true;
            }
            _ => return false,
        };
        let (same, other) = match op {
            Equal | NotEqual => (value, value + 1),
            And if value.count_ones() <= 2 => (value, 0),
            ULess | SLess if is_first => (value, value - 1),
            ULessOrEqual | SLessOrEqual if !is_first => (value, value - 1),
            ULess | SLess | ULessOrEqual | SLessOrEqual => (value, value + 1),
            _ => return false,
        };
        self.hint(uniform, Number::Int(same), site, other > same);
        if other >= 0 || matches!(op, SLess | SLessOrEqual) {
            self.hint(uniform, Number::Int(other), site, false);
        }
        true
    }

    /// The value for a uniform that is a mode or an index, and no size.
    pub fn mode(&self, uniform: usize) -> Option<i128> {
        let role = self.roles[uniform];
        let own = self.hints.iter().filter(|hint| hint.uniform == uniform);
        let least = own
            .filter_map(|hint| hint.value.whole())
            .filter(|&value| value >= 0)
            .min();
        least.filter(|_| role.is_index || !role.is_computed_with)
    }
}
