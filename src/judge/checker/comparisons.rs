//! Learns from a program what it does with each setting, and so which values would take it down other branches.

use rustc_hash::FxHashMap;

use super::settings::Setting;
use crate::devices::simulator::address::{self, PUSH_REGION};
use crate::devices::simulator::machine::resource_at;
use crate::devices::simulator::number::{IntegerOp, Operation, signed};
use crate::devices::simulator::program::{Action, End, Program, Register, Site, Step};
use crate::dispatch::data::Number;
use crate::dispatch::job::Job;

/// Of the values that a setting can take as an index.
const MOST_INDEXES: u32 = 4;

/// A value that the program singles out for a setting.
#[derive(Clone, Copy, PartialEq)]
pub struct Hint {
    pub setting: usize,
    pub value: Number,
    /// The instruction that does so.
    pub site: Site,
    /// Whether that compares the setting with just this value, so that its author expects it.
    pub is_expected: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Role {
    pub is_read: bool,
    /// Whether anything is done with it beside comparing it with constants.
    pub is_computed_with: bool,
    pub is_index: bool,
}

pub struct Comparisons {
    pub hints: Vec<Hint>,
    /// One for each setting.
    pub roles: Vec<Role>,
    constants: FxHashMap<Register, u64>,
    /// The setting that a register was last given, in the order of the program.
    origins: FxHashMap<Register, usize>,
}

impl Comparisons {
    /// `program` does not share its registers yet.
    pub fn of(program: &Program, job: &Job, settings: &[Setting]) -> Self {
        let mut found = Self {
            hints: Vec::new(),
            roles: vec![Role::default(); settings.len()],
            constants: program.constants.iter().copied().collect(),
            origins: FxHashMap::default(),
        };
        let places: FxHashMap<_, _> = settings
            .iter()
            .zip(0..)
            .map(|(setting, index)| ((setting.holder, setting.offset), index))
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
                            .extend(places.get(&place).map(|&setting| (output, setting)));
                    }
                }
            }
            if let End::Switch {
                selector, cases, ..
            } = &block.end
                && let Some(&setting) = found.origins.get(selector)
            {
                found.roles[setting].is_read = true;
                cases.iter().for_each(|&(value, _)| {
                    found.hint(setting, Number::Int(value.into()), block.site, true)
                });
            }
        }
        found
    }

    fn hint(&mut self, setting: usize, value: Number, site: Site, is_expected: bool) {
        let is_known = |hint: &Hint| {
            (hint.setting, hint.value) == (setting, value) && hint.is_expected >= is_expected
        };
        if !self.hints.iter().any(is_known) {
            self.hints.push(Hint {
                setting,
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
            Some(setting),
            Action::Copy | Action::Read(_) | Action::Compute(Operation::Resize { .. }),
        ) = (first, &step.action)
        {
            self.origins.insert(outputs[0], setting);
            return;
        }
        for (position, input) in inputs.iter().enumerate() {
            let Some(&setting) = self.origins.get(input) else {
                continue;
            };
            let other = inputs
                .iter()
                .find(|other| *other != input)
                .and_then(|other| self.constants.get(other));
            self.roles[setting].is_read = true;
            let is_compared = match (&step.action, other) {
                (&Action::Compute(operation), Some(&constant)) => {
                    self.compare(setting, operation, position == 0, constant, step.site)
                }
                (Action::Index(indexing), _) if position == 1 && indexing.length.is_some() => {
                    self.roles[setting].is_index = true;
                    let indexes = 0..indexing.length.unwrap_or(0).min(MOST_INDEXES);
                    indexes.for_each(|index| {
                        self.hint(setting, Number::Int(index.into()), step.site, false)
                    });
                    true
                }
                _ => false,
            };
            self.roles[setting].is_computed_with |= !is_compared;
        }
        outputs
            .iter()
            .for_each(|output| _ = self.origins.remove(output));
    }

    /// Adds a value for each outcome, if the operation is a comparison or tests bits.
    fn compare(
        &mut self,
        setting: usize,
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
                self.hint(setting, Number::Float(value), site, false);
                self.hint(setting, Number::Float(value + 0.5), site, false);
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
        self.hint(setting, Number::Int(same), site, other > same);
        if other >= 0 || matches!(op, SLess | SLessOrEqual) {
            self.hint(setting, Number::Int(other), site, false);
        }
        true
    }

    /// The value for a setting that is a mode or an index, and no size.
    pub fn mode(&self, setting: usize) -> Option<i128> {
        let role = self.roles[setting];
        let own = self.hints.iter().filter(|hint| hint.setting == setting);
        let least = own
            .filter_map(|hint| hint.value.whole())
            .filter(|&value| value >= 0)
            .min();
        least.filter(|_| role.is_index || !role.is_computed_with)
    }
}
