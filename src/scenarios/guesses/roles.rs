//! Tells from its uses whether a uniform is a size, a stride, an offset or something else.

use super::flow::{Flow, Set};
use super::uniforms::Uniform;
use crate::devices::simulator::number::{Bounded, IntegerOp, Operation};
use crate::devices::simulator::program::{Action, Register, Step};

/// Axes are counted from the innermost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Unread,
    /// It is only compared with constants, or masked.
    Mode,
    /// It picks one of so many elements.
    Index(u32),
    Size(usize),
    /// It bounds a number that is then taken apart into coordinates.
    Total,
    Stride(usize),
    /// It scales a coordinate, which is then tested. If it is a stride after all, it is that of this axis.
    Scale(usize),
    Offset,
    Shift,
    LowerBound,
    UpperBound,
    /// A float that is computed with.
    Factor,
}

#[derive(Clone, Copy, Default)]
struct Usage {
    is_read: bool,
    is_computed_with: bool,
    length: Option<u32>,
    is_bound: bool,
    /// That of the dispatch, along which it is a bound.
    axis: Option<usize>,
    is_total: bool,
    /// Whether it is a divisor, or is multiplied by another uniform.
    is_side: bool,
    /// What the remainder by it is divided by.
    inner: Set,
    /// For one that multiplies something varying, its axis as a stride.
    rank: Option<usize>,
    scales_coordinate: bool,
    is_added: bool,
    is_shift: bool,
    clamps: Option<Role>,
}

struct Survey<'a> {
    flow: &'a Flow<'a>,
    uniforms: &'a [Uniform],
    usages: Vec<Usage>,
}

pub fn of(flow: &Flow, uniforms: &[Uniform]) -> Vec<Role> {
    let mut survey = Survey {
        flow,
        uniforms,
        usages: vec![Usage::default(); uniforms.len()],
    };
    for step in &flow.program.steps {
        survey.step(step);
    }
    for step in &flow.program.steps {
        if let Action::Index(_) = step.action {
            survey.rank_strides(flow.program.inputs(step)[1]);
        }
    }
    for selector in flow
        .program
        .blocks
        .iter()
        .filter_map(|block| block.end.selector())
    {
        survey.note(selector, |usage| usage.is_read = true);
    }
    let mut roles = Vec::new();
    // Sizes that are declared side by side are those of one tensor.
    let mut first_side = None;
    for (index, usage) in survey.usages.iter().enumerate() {
        if usage.is_side {
            first_side.get_or_insert(index);
        } else if usage.is_read {
            first_side = None;
        }
        roles.push(survey.role(index, first_side.map_or(0, |first| (index - first) % 4)));
    }
    roles
}

impl Survey<'_> {
    fn note(&mut self, register: Register, change: impl Fn(&mut Usage)) {
        let past = self.flow.past(register);
        // The set has room for only some of the uniforms.
        for uniform in past
            .principal
            .iter()
            .filter(|_| !past.varies)
            .chain(self.flow.uniform(register))
        {
            change(&mut self.usages[uniform]);
        }
    }

    fn step(&mut self, step: &Step) {
        let flow = self.flow;
        let inputs = flow.program.inputs(step);
        let has_constant = inputs.iter().any(|&input| flow.constant(input).is_some());
        let only_tests = match step.action {
            Action::Copy
            | Action::Read(_)
            | Action::Place
            | Action::Compute(Operation::Resize { .. })
            | Action::Pick(_) => return,
            Action::Compute(Operation::Select) => true,
            Action::Compute(Operation::Compare(_)) => has_constant,
            Action::Compute(Operation::Integer(op, bits)) => {
                bits == 1 || has_constant && (op.compares() || op == IntegerOp::And)
            }
            _ => false,
        };
        for &input in inputs {
            self.note(input, |usage| {
                usage.is_read = true;
                usage.is_computed_with |= !only_tests;
            });
        }
        match step.action {
            Action::Index(indexing) => match indexing.length {
                Some(length)
                    if flow.uniform(inputs[1]).is_some()
                        || length <= 4
                        || flow
                            .definition(flow.original(inputs[1]))
                            .is_some_and(|step| {
                                matches!(step.action, Action::Pick(_) | Action::Load(_))
                            }) =>
                {
                    self.note(inputs[1], |usage| {
                        usage.length = Some(length.min(usage.length.unwrap_or(length)))
                    });
                }
                _ => self.note(inputs[1], |usage| usage.is_added = true),
            },
            Action::Compute(Operation::Bounds(Bounded::Clamp)) if flow.past(inputs[0]).varies => {
                self.note(inputs[1], |usage| usage.clamps = Some(Role::LowerBound));
                self.note(inputs[2], |usage| usage.clamps = Some(Role::UpperBound));
            }
            Action::Compute(Operation::Integer(op, 8..)) => {
                let result = flow.program.outputs(step)[0];
                self.integer(op, inputs[0], inputs[1], result, false);
                self.integer(op, inputs[1], inputs[0], result, true);
            }
            _ => {}
        }
    }

    /// Notes what the operation says of the uniforms in `own`.
    fn integer(
        &mut self,
        op: IntegerOp,
        own: Register,
        other: Register,
        result: Register,
        is_second: bool,
    ) {
        use IntegerOp::*;
        let flow = self.flow;
        let ours = flow.past(own);
        let theirs = flow.past(other);
        if !ours.is_uniform() || own == other {
            return;
        }
        let future = flow.future(result);
        let is_alone = flow.uniform(own).is_some()
            || ours
                .principal
                .iter()
                .all(|uniform| self.is_in_vector(uniform));
        match op {
            SMin | SMax
                if theirs.conversion != 0 || theirs.is_from_data && flow.uniform(own).is_some() =>
            {
                let role = if op == SMin {
                    Role::UpperBound
                } else {
                    Role::LowerBound
                };
                self.note(own, |usage| usage.clamps = Some(role));
            }
            ULess | SLess | ULessOrEqual | SLessOrEqual | UMin | SMin
                if theirs.varies || theirs.is_uniform() =>
            {
                let is_total =
                    flow.uniform(own).is_some() && flow.future(flow.original(other)).is_split;
                let axis = theirs
                    .axes
                    .is_power_of_two()
                    .then(|| theirs.axes.trailing_zeros() as usize);
                self.note(own, |usage| {
                    usage.is_bound = true;
                    usage.is_total |= is_total;
                    usage.axis = usage.axis.or(axis);
                });
            }
            UDiv | SDiv if is_second => self.note(own, |usage| usage.is_side = true),
            UMod | SMod | SRem if is_second => {
                self.divisor(own, is_alone.then_some(future.divisors))
            }
            Mul if theirs.is_uniform() => self.note(own, |usage| usage.is_side = true),
            Mul if theirs.is_quotient && future.is_subtracted => {
                self.divisor(
                    own,
                    (is_alone && theirs.divisor == ours.principal).then_some(future.divisors),
                );
            }
            Mul if theirs.varies => {
                let scales_coordinate = future.is_compared || future.is_coordinate;
                self.note(own, |usage| {
                    usage.rank.get_or_insert(1);
                    usage.scales_coordinate |= scales_coordinate;
                    usage.is_side |= future.is_multiplied && !scales_coordinate;
                });
            }
            // What a loop adds to its counter must not be zero.
            Add if theirs.varies && flow.carries(flow.original(other), result) => {
                self.note(own, |usage| {
                    usage.rank.get_or_insert(1);
                    usage.is_bound |= future.is_compared;
                })
            }
            Add | Sub if theirs.varies || is_second && theirs.is_uniform() => {
                self.note(own, |usage| usage.is_added = true)
            }
            ShiftLeft | UShiftRight | SShiftRight if is_second => {
                self.note(own, |usage| usage.is_shift = true)
            }
            _ => {}
        }
    }

    fn divisor(&mut self, own: Register, inner: Option<Set>) {
        self.note(own, |usage| {
            usage.is_side = true;
            usage.inner = usage.inner | inner.unwrap_or_default();
        });
    }

    fn is_in_vector(&self, uniform: usize) -> bool {
        self.uniforms[uniform..]
            .iter()
            .take(2)
            .any(|one| one.component > 0)
    }

    /// The strides of one sum are taken to be declared from the innermost on, after any sizes in it.
    fn rank_strides(&mut self, index: Register) {
        let past = self.flow.past(index);
        let is_size = |usage: Usage| usage.is_side || usage.is_bound;
        let (sizes, strides): (Vec<_>, Vec<_>) = past
            .factors
            .iter()
            .filter(|&uniform| {
                !self.usages[uniform].scales_coordinate || is_size(self.usages[uniform])
            })
            .partition(|&uniform| is_size(self.usages[uniform]));
        let first = usize::from(past.has_plain_term || strides.len() < 4) + sizes.len().min(2);
        for (rank, uniform) in (first..).zip(strides) {
            let usage = &mut self.usages[uniform];
            usage.rank = if rank == 0 {
                Some(0)
            } else {
                usage.rank.max(Some(rank))
            };
        }
    }

    /// How many axes a divisor spans, if a remainder by it is divided again.
    fn span(&self, uniform: usize, depth: usize) -> usize {
        let inner = self.usages[uniform]
            .inner
            .iter()
            .filter(|&other| other != uniform && depth < 3);
        1 + inner
            .map(|other| self.span(other, depth + 1))
            .max()
            .unwrap_or(0)
    }

    fn role(&self, index: usize, place: usize) -> Role {
        let usage = self.usages[index];
        let uniform = &self.uniforms[index];
        let component = self.is_in_vector(index).then_some(uniform.component);
        let is_sibling = |other: usize| self.uniforms[other].path == uniform.path;
        match usage {
            Usage { is_read: false, .. } => Role::Unread,
            Usage {
                is_computed_with: false,
                ..
            } => Role::Mode,
            _ if uniform.scalar.range().is_none() => usage.clamps.unwrap_or(Role::Factor),
            Usage {
                length: Some(length),
                ..
            } => Role::Index(length),
            _ if component.is_some() && usage.inner.iter().any(is_sibling) && !usage.is_bound => {
                Role::Stride(uniform.component)
            }
            _ if component.is_none() && !usage.inner.is_empty() => {
                Role::Stride(self.span(index, 0))
            }
            Usage {
                is_total: true,
                is_side: false,
                ..
            } => Role::Total,
            _ if usage.is_side || usage.is_bound => Role::Size(
                component
                    .or(usage.axis.filter(|_| !usage.is_side))
                    .unwrap_or(place),
            ),
            Usage {
                clamps: Some(role), ..
            } => role,
            Usage { is_shift: true, .. } => Role::Shift,
            Usage {
                rank: Some(rank),
                scales_coordinate: true,
                ..
            } => Role::Scale(component.unwrap_or(rank)),
            Usage {
                rank: Some(rank), ..
            } => Role::Stride(component.unwrap_or(rank)),
            Usage { is_added: true, .. } => Role::Offset,
            _ => Role::Size(component.unwrap_or(0)),
        }
    }
}
