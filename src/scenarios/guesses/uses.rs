//! Learns from a program which values of its uniforms and its data would take it down other branches.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::data::{Data, Special};
use super::division::Division;
use super::flow::{Flow, Set};
use super::roles::{self, Role};
use super::uniforms::Uniform;
use crate::devices::simulator::number::{IntegerOp, Operation, Relation, signed};
use crate::devices::simulator::program::{Action, End, Program, Register, Site, Step};
use crate::dispatch::data::Number;
use crate::dispatch::job::Job;

/// Of the values that a uniform can take as an index.
const MOST_INDEXES: u32 = 4;
/// A float that data is compared with stands for an infinity from this size on.
const HUGE: f64 = 1e4;

/// A value that the program singles out for a uniform.
#[derive(Clone, Copy, PartialEq)]
pub struct Hint {
    pub uniform: usize,
    pub value: Number,
    /// The instruction that does so.
    pub site: Site,
    /// Whether that tests for just this value, so that its author expects it.
    pub is_expected: bool,
}

/// One way out of a branch that depends on uniforms.
#[derive(Clone, Copy)]
pub struct Turning {
    pub from: Site,
    pub to: Site,
    pub uniforms: Set,
}

#[derive(Default)]
pub struct Uses {
    pub hints: Vec<Hint>,
    /// One for each uniform.
    pub roles: Vec<Role>,
    pub divisions: Vec<Division>,
    pub turnings: Vec<Turning>,
    /// The uniforms in each index, divisor and shift.
    pub operands: FxHashMap<Site, Set>,
    /// Data with the values that it is compared with, and the first instruction that does so.
    pub special_data: BTreeMap<Data, Site>,
    /// The conversions whose results are then clamped, so that the author expects floats of any size.
    pub clamped_conversions: BTreeSet<Site>,
    /// Whether it has working memory with an index that varies.
    pub has_scratch: bool,
    /// The vertices that a stage has something for, if it knows them by number.
    pub vertices: Option<u32>,
}

impl Uses {
    /// For a shader that the simulator cannot read.
    pub fn unknown(uniforms: &[Uniform]) -> Self {
        let role = |uniform: &Uniform| {
            uniform
                .scalar
                .range()
                .map_or(Role::Factor, |_| Role::Size(0))
        };
        Self {
            roles: uniforms.iter().map(role).collect(),
            ..Self::default()
        }
    }

    /// `program` does not share its registers yet.
    pub fn of(program: &Program, job: &Job, uniforms: &[Uniform]) -> Self {
        let flow = &Flow::of(program, job, uniforms);
        let mut found = Self {
            roles: roles::of(flow, uniforms),
            divisions: Division::all(flow),
            ..Self::default()
        };
        for block in &program.blocks {
            for step in &program.steps[block.steps.clone()] {
                found.step(flow, step);
            }
            let End::Switch {
                selector, cases, ..
            } = &block.end
            else {
                continue;
            };
            if flow.is_vertex_index(*selector) {
                found.vertices.get_or_insert(3);
            }
            if let Some(uniform) = flow.uniform(*selector) {
                for &(value, _) in cases {
                    found.hint(uniform, Number::Int(value.into()), block.site, true);
                }
            }
            let uniforms = flow.past(*selector).uniforms;
            for target in block
                .end
                .targets()
                .into_iter()
                .filter(|_| !uniforms.is_empty())
            {
                found.turnings.push(Turning {
                    from: block.site,
                    to: program.blocks[target].site,
                    uniforms,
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

    fn note_operands(&mut self, flow: &Flow, step: &Step) {
        let known = self.operands.entry(step.site).or_default();
        *known = flow
            .program
            .inputs(step)
            .iter()
            .fold(*known, |set, &input| set | flow.past(input).uniforms);
    }

    fn step(&mut self, flow: &Flow, step: &Step) {
        let inputs = flow.program.inputs(step);
        match step.action {
            Action::Index(indexing) => {
                self.note_operands(flow, step);
                self.has_scratch |= indexing.is_scratch;
                if flow.is_vertex_index(inputs[1]) {
                    self.vertices = indexing.length.into_iter().chain(self.vertices).min();
                }
                if let Some((uniform, length)) = flow.uniform(inputs[1]).zip(indexing.length) {
                    for index in 0..length.min(MOST_INDEXES) {
                        self.hint(uniform, Number::Int(index.into()), step.site, false);
                    }
                }
            }
            Action::Compute(operation) => {
                if matches!(operation, Operation::Integer(op, _) if op.divides() || op.shifts()) {
                    self.note_operands(flow, step);
                }
                for (is_first, own, other) in
                    [(true, inputs[0], inputs[1]), (false, inputs[1], inputs[0])]
                {
                    if let Some(constant) = flow.constant(other) {
                        self.with_data(flow, own, operation, constant, step.site);
                        if flow.is_vertex_index(own)
                            && matches!(operation, Operation::Integer(IntegerOp::Equal, _))
                        {
                            self.vertices.get_or_insert(3);
                        }
                        if let Some(uniform) = flow.uniform(own) {
                            self.with_uniform(uniform, operation, is_first, constant, step.site);
                        }
                    }
                }
            }
            _ => {}
        }
    }

    fn with_data(
        &mut self,
        flow: &Flow,
        register: Register,
        operation: Operation,
        constant: u64,
        site: Site,
    ) {
        use IntegerOp::*;
        let past = flow.past(register);
        let special = match operation {
            Operation::Integer(UMin | UMax | SMin | SMax, _) => {
                return self.clamped_conversions.extend(Some(past.conversion));
            }
            Operation::Compare(_) if f64::from_bits(constant) <= -HUGE => Special::MinusInfinity,
            Operation::Compare(_) if f64::from_bits(constant) >= HUGE => Special::Infinity,
            Operation::Integer(Equal | NotEqual, bits) if signed(constant, bits) == -1 => {
                Special::MinusOne
            }
            Operation::Integer(SLess | SLessOrEqual, _) if constant == 0 => Special::MinusOne,
            _ => return,
        };
        for index in (0..64).filter(|index| past.resources >> index & 1 == 1) {
            self.special_data
                .entry(Data::Filled(index, special))
                .or_insert(site);
        }
    }

    /// Adds a value for each outcome, if the operation is a comparison or tests bits.
    fn with_uniform(
        &mut self,
        uniform: usize,
        operation: Operation,
        is_first: bool,
        constant: u64,
        site: Site,
    ) {
        use IntegerOp::*;
        let (op, value) = match operation {
            Operation::Integer(op, bits) => (op, i128::from(signed(constant, bits))),
            Operation::Compare(Relation(relation)) => {
                let value = f64::from_bits(constant);
                let is_ordering =
                    (relation & Relation::LESS == 0) != (relation & Relation::GREATER == 0);
                self.hint(uniform, Number::Float(value), site, false);
                return self.hint(
                    uniform,
                    Number::Float(value + if is_ordering { 0.5 } else { 1.0 }),
                    site,
                    false,
                );
            }
            _ => return,
        };
        let (same, other) = match op {
            Equal | NotEqual => (value, value + 1),
            And if value.count_ones() <= 2 => (value, 0),
            UMod | SMod | SRem if is_first && value > 8 => {
                return self.hint(uniform, Number::Int(value), site, true);
            }
            ULess | SLess if is_first => (value, value - 1),
            ULessOrEqual | SLessOrEqual if !is_first => (value, value - 1),
            ULess | SLess | ULessOrEqual | SLessOrEqual => (value, value + 1),
            _ => return,
        };
        self.hint(uniform, Number::Int(same), site, other > same);
        if other >= 0 || matches!(op, SLess | SLessOrEqual) {
            self.hint(uniform, Number::Int(other), site, false);
        }
    }

    /// The least value that the program singles out for a uniform, and that is not negative.
    pub fn least_hint(&self, uniform: usize) -> Option<Number> {
        let own = self
            .hints
            .iter()
            .filter(|hint| hint.uniform == uniform && hint.value.float() >= 0.0);
        own.map(|hint| hint.value)
            .min_by(|a, b| a.float().total_cmp(&b.float()))
    }
}
