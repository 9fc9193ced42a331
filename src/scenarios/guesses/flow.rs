//! Works out where the value of each register comes from, and what it goes into. Both may name too much.

use std::ops::BitOr;

use rspirv::spirv::BuiltIn;
use rustc_hash::{FxHashMap, FxHashSet};

use super::uniforms::Uniform;
use crate::devices::simulator::address::{self, PUSH_REGION};
use crate::devices::simulator::machine::resource_at;
use crate::devices::simulator::number::{FloatOp, IntegerOp, Operation};
use crate::devices::simulator::program::{
    Access, Action, Port, Program, Register, Site, Step, Wire,
};
use crate::dispatch::job::Job;

/// A value crosses one more turn of a loop in each.
const PASSES: usize = 2;

/// Some of the first 256 uniforms.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Set([u128; 2]);

impl Set {
    fn of(uniform: usize) -> Self {
        Self([0, 1].map(|half| u128::from(uniform / 128 == half) << (uniform % 128)))
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        (0..2).flat_map(move |half| {
            let rests = std::iter::successors(Some(self.0[half]), |&rest| {
                Some(rest & rest.wrapping_sub(1))
            });
            rests
                .take_while(|&rest| rest != 0)
                .map(move |rest| 128 * half + rest.trailing_zeros() as usize)
        })
    }
}

impl BitOr for Set {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self([0, 1].map(|half| self.0[half] | other.0[half]))
    }
}

/// Where a value comes from.
#[derive(Clone, Copy, Default)]
pub struct Past {
    /// Whether it depends on the invocation, on a loop's turn, or on data.
    pub varies: bool,
    pub uniforms: Set,
    /// For a value that does not vary, the uniforms that it grows with.
    pub principal: Set,
    /// As bits, the axes of the dispatch that it depends on.
    pub axes: u8,
    /// For a sum, the uniforms that its varying terms are multiplied by, and whether one term has none.
    pub factors: Set,
    pub has_plain_term: bool,
    /// For a quotient, what it was divided by.
    pub divisor: Set,
    pub is_quotient: bool,
    pub is_from_data: bool,
    /// As bits, the resources whose contents it may be, unchanged.
    pub resources: u64,
    /// The conversion of a float that it has just come from, or zero.
    pub conversion: Site,
    /// For an address, the constant that indexes have been added to.
    base: Option<u64>,
}

impl Past {
    fn joined(self, other: Self) -> Self {
        Self {
            varies: self.varies | other.varies,
            uniforms: self.uniforms | other.uniforms,
            principal: self.principal | other.principal,
            axes: self.axes | other.axes,
            factors: self.factors | other.factors,
            has_plain_term: self.has_plain_term | other.has_plain_term,
            divisor: self.divisor | other.divisor,
            is_quotient: self.is_quotient | other.is_quotient,
            is_from_data: self.is_from_data | other.is_from_data,
            resources: self.resources | other.resources,
            conversion: self.conversion.max(other.conversion),
            base: self.base.or(other.base),
        }
    }

    /// Of something that is computed from it in no way that matters here.
    fn blurred(self) -> Self {
        Self {
            varies: self.varies,
            uniforms: self.uniforms,
            principal: self.principal,
            axes: self.axes,
            has_plain_term: self.varies,
            is_from_data: self.is_from_data,
            ..Self::default()
        }
    }

    pub fn is_uniform(self) -> bool {
        !self.varies && !self.principal.is_empty()
    }
}

/// What a value goes into, as a term of a sum.
#[derive(Clone, Copy, Default)]
pub struct Future {
    pub is_compared: bool,
    pub is_coordinate: bool,
    pub is_multiplied: bool,
    pub is_subtracted: bool,
    /// Whether it is taken apart by some uniform, and the uniforms by which its quotient is taken.
    pub is_split: bool,
    pub divisors: Set,
}

impl Future {
    fn add(&mut self, other: Self) {
        self.is_compared |= other.is_compared;
        self.is_coordinate |= other.is_coordinate;
        self.is_multiplied |= other.is_multiplied;
        self.is_subtracted |= other.is_subtracted;
        self.is_split |= other.is_split;
        self.divisors = self.divisors | other.divisors;
    }
}

pub struct Flow<'a> {
    pub program: &'a Program,
    job: &'a Job,
    uniforms: &'a [Uniform],
    places: FxHashMap<(Option<usize>, usize), usize>,
    pub constants: FxHashMap<Register, u64>,
    pasts: Vec<Past>,
    futures: Vec<Future>,
    /// For a register that is set in one place, that step.
    definitions: Vec<Option<&'a Step>>,
    /// The uniform that a register is loaded with.
    loaded: FxHashMap<Register, usize>,
    /// Each variable that a loop carries, with a value that the loop stores in it.
    carried: FxHashSet<(Register, Register)>,
    shared: Past,
}

impl<'a> Flow<'a> {
    /// `program` does not share its registers yet.
    pub fn of(program: &'a Program, job: &'a Job, uniforms: &'a [Uniform]) -> Self {
        let count = program.registers as usize;
        let mut flow = Self {
            program,
            job,
            uniforms,
            places: uniforms
                .iter()
                .zip(0..)
                .map(|(uniform, index)| ((uniform.holder, uniform.offset), index))
                .collect(),
            constants: program.constants.iter().copied().collect(),
            pasts: vec![Past::default(); count],
            futures: vec![Future::default(); count],
            definitions: vec![None; count],
            loaded: FxHashMap::default(),
            carried: FxHashSet::default(),
            shared: Past::default(),
        };
        flow.find_sources();
        for _ in 0..PASSES {
            for step in &program.steps {
                flow.forwards(step);
            }
        }
        for _ in 0..PASSES {
            for step in program.steps.iter().rev() {
                flow.backwards(step);
            }
        }
        flow
    }

    pub fn past(&self, register: Register) -> Past {
        self.pasts[register as usize]
    }

    pub fn future(&self, register: Register) -> Future {
        self.futures[register as usize]
    }

    pub fn definition(&self, register: Register) -> Option<&'a Step> {
        self.definitions[register as usize]
    }

    /// The register that this one is a copy of.
    pub fn original(&self, register: Register) -> Register {
        let copied = |&register: &Register| {
            let step = self.definition(register)?;
            let is_copy = matches!(
                step.action,
                Action::Copy | Action::Read(_) | Action::Compute(Operation::Resize { .. })
            );
            is_copy.then(|| self.program.inputs(step)[0])
        };
        // Variables that are never set may be copies of each other.
        std::iter::successors(Some(register), copied)
            .take(64)
            .last()
            .unwrap_or(register)
    }

    /// The uniform that a register holds, unchanged.
    pub fn uniform(&self, register: Register) -> Option<usize> {
        self.loaded.get(&self.original(register)).copied()
    }

    pub fn carries(&self, variable: Register, value: Register) -> bool {
        self.carried.contains(&(variable, value))
    }

    pub fn is_vertex_index(&self, register: Register) -> bool {
        let is_it = |port: &Port| {
            port.wire == Wire::BuiltIn(BuiltIn::VertexIndex)
                && port.register == self.original(register)
        };
        self.program.ports.iter().any(is_it)
    }

    pub fn constant(&self, register: Register) -> Option<u64> {
        self.constants.get(&self.original(register)).copied()
    }

    /// Marks the inputs of the stage and the variables that loops carry.
    fn find_sources(&mut self) {
        let program = self.program;
        let mut depths = vec![0; program.blocks.len()];
        for (last, block) in program.blocks.iter().enumerate() {
            for first in block
                .end
                .targets()
                .into_iter()
                .filter(|&first| first <= last)
            {
                for depth in &mut depths[first..=last] {
                    *depth += 1;
                }
            }
        }
        let mut first_depths = vec![None; self.pasts.len()];
        for (block, depth) in program.blocks.iter().zip(depths) {
            for step in program.steps[block.steps.clone()]
                .iter()
                .filter(|step| !matches!(step.action, Action::Forget))
            {
                for output in program.outputs(step).iter().map(|&output| output as usize) {
                    self.definitions[output] = first_depths[output].is_none().then_some(step);
                    let is_carried = depth > *first_depths[output].get_or_insert(depth);
                    if is_carried && matches!(step.action, Action::Copy) {
                        self.pasts[output].varies = true;
                        self.carried
                            .insert((output as Register, program.inputs(step)[0]));
                    }
                    self.pasts[output].has_plain_term = self.pasts[output].varies;
                }
            }
        }
        for port in program.ports.iter().filter(|port| !port.is_output) {
            let is_along_axis = matches!(
                port.wire,
                Wire::BuiltIn(BuiltIn::GlobalInvocationId | BuiltIn::WorkgroupId)
            );
            self.pasts[port.register as usize] = Past {
                varies: true,
                has_plain_term: true,
                axes: u8::from(is_along_axis) << port.component.min(2),
                ..Past::default()
            };
        }
        for &(register, value) in &program.constants {
            self.pasts[register as usize].base = Some(value);
        }
    }

    fn data(&self, address: Past) -> Past {
        let resource = address.base.and_then(|base| resource_at(self.job, base));
        Past {
            varies: true,
            has_plain_term: true,
            is_from_data: true,
            resources: resource.map_or(self.shared.resources, |index| {
                1u64.checked_shl(index as u32).unwrap_or(0)
            }),
            ..Past::default()
        }
    }

    fn load(&mut self, access: &Access, address: Register, outputs: &[Register]) {
        let past = self.past(address);
        let block = past.base.map(|base| (resource_at(self.job, base), base));
        let block = block
            .filter(|&(holder, base)| holder.is_some() || address::region(base) == PUSH_REGION);
        for (&(offset, _), &output) in access.fields.iter().zip(outputs) {
            let place = block.map(|(holder, base)| {
                (holder, (address::offset(base) + i64::from(offset)) as usize)
            });
            let Some(&uniform) = place.and_then(|place| self.places.get(&place)) else {
                self.pasts[output as usize] = self.data(past);
                continue;
            };
            let mut set = Set::of(uniform);
            if self.constants.contains_key(&address) {
                self.loaded.insert(output, uniform);
            } else {
                let rest = self.uniforms[uniform + 1..]
                    .iter()
                    .take_while(|other| other.component > 0);
                set = (uniform + 1..)
                    .zip(rest)
                    .fold(set, |set, (other, _)| set | Set::of(other));
            }
            self.pasts[output as usize] = Past {
                uniforms: set,
                principal: set,
                ..Past::default()
            };
        }
    }

    fn computed(&self, operation: Operation, site: Site, [a, b, c]: [Past; 3]) -> Past {
        use IntegerOp::*;
        let all = Past {
            base: None,
            ..a.joined(b).joined(c)
        };
        let (varying, other) = if a.varies { (a, b) } else { (b, a) };
        match operation {
            Operation::Select => Past {
                uniforms: all.uniforms,
                ..b.joined(c)
            },
            Operation::Bounds(_) => a,
            Operation::Resize { .. }
            | Operation::Float(FloatOp::Convert | FloatOp::Min | FloatOp::Max, _) => all,
            Operation::ToInteger { .. } => Past {
                conversion: site,
                ..all.blurred()
            },
            Operation::Integer(Sub, _) if a.is_uniform() && b.is_uniform() => Past {
                uniforms: all.uniforms,
                ..a.blurred()
            },
            Operation::Integer(Add | Sub, _) => Past {
                factors: all.factors,
                has_plain_term: all.has_plain_term,
                conversion: all.conversion,
                ..all.blurred()
            },
            Operation::Integer(Mul, _) if varying.varies && other.is_uniform() => Past {
                factors: varying.factors | other.principal,
                has_plain_term: false,
                is_quotient: varying.is_quotient,
                ..all.blurred()
            },
            Operation::Integer(UDiv | SDiv | UShiftRight, _) if a.varies && b.is_uniform() => {
                Past {
                    divisor: b.principal,
                    is_quotient: true,
                    ..all.blurred()
                }
            }
            Operation::Integer(Mul | UDiv | SDiv | ShiftLeft | UShiftRight, _) if !other.varies => {
                Past {
                    factors: varying.factors,
                    has_plain_term: varying.has_plain_term,
                    ..all.blurred()
                }
            }
            _ => all.blurred(),
        }
    }

    fn forwards(&mut self, step: &Step) {
        let inputs = self.program.inputs(step);
        let outputs = self.program.outputs(step);
        let joined = |inputs: &[Register]| {
            inputs
                .iter()
                .fold(Past::default(), |sum, &input| sum.joined(self.past(input)))
        };
        let past = match &step.action {
            Action::Load(access) => return self.load(access, inputs[0], outputs),
            Action::Store(_) => {
                if self
                    .past(inputs[0])
                    .base
                    .is_some_and(|base| resource_at(self.job, base).is_none())
                {
                    self.shared = self.shared.joined(joined(&inputs[1..]));
                }
                return;
            }
            Action::Forget => return,
            Action::Copy | Action::Read(_) | Action::Subgroup(_) => self.past(inputs[0]),
            Action::Pick(_) | Action::Place => joined(&inputs[1..]),
            Action::Index(_) => Past {
                base: self.past(inputs[0]).base,
                ..joined(inputs).blurred()
            },
            &Action::Compute(operation) => self.computed(
                operation,
                step.site,
                [0, 1, 2].map(|at| self.past(inputs[at])),
            ),
            _ => self.data(
                inputs
                    .first()
                    .map(|&input| self.past(input))
                    .unwrap_or_default(),
            ),
        };
        for &output in outputs {
            self.pasts[output as usize] = self.past(output).joined(past);
        }
    }

    fn backwards(&mut self, step: &Step) {
        use IntegerOp::*;
        let inputs = self.program.inputs(step);
        let mut own = Future::default();
        for &output in self.program.outputs(step) {
            own.add(self.future(output));
        }
        let none = Future::default();
        let by = inputs
            .get(1)
            .map(|&input| self.past(input))
            .unwrap_or_default();
        let (future, receivers) = match step.action {
            Action::Copy | Action::Read(_) | Action::Compute(Operation::Resize { .. }) => {
                (own, inputs)
            }
            Action::Pick(_) | Action::Place | Action::Compute(Operation::Select) => {
                (own, &inputs[1..])
            }
            Action::Image(_) => (
                Future {
                    is_coordinate: true,
                    ..none
                },
                &inputs[..inputs.len().min(4)],
            ),
            Action::Compute(Operation::Integer(op, _)) => match op {
                Add => (
                    Future {
                        is_subtracted: false,
                        ..own
                    },
                    inputs,
                ),
                Sub => {
                    self.futures[inputs[1] as usize].is_subtracted = true;
                    (
                        Future {
                            is_subtracted: false,
                            ..own
                        },
                        inputs,
                    )
                }
                ULess | SLess | ULessOrEqual | SLessOrEqual | UMin | SMin | UMax | SMax => (
                    Future {
                        is_compared: true,
                        ..none
                    },
                    inputs,
                ),
                Mul if inputs.iter().any(|&input| self.past(input).is_uniform()) => (
                    Future {
                        is_multiplied: true,
                        is_subtracted: own.is_subtracted,
                        ..none
                    },
                    inputs,
                ),
                UDiv | SDiv if by.is_uniform() => (
                    Future {
                        is_split: true,
                        divisors: by.principal,
                        ..none
                    },
                    &inputs[..1],
                ),
                UMod | SMod | SRem | UMulHigh if by.is_uniform() => (
                    Future {
                        is_split: true,
                        ..none
                    },
                    &inputs[..1],
                ),
                Mul | UDiv | SDiv | ShiftLeft | UShiftRight | SShiftRight => (own, inputs),
                _ => return,
            },
            _ => return,
        };
        for &receiver in receivers {
            self.futures[receiver as usize].add(future);
        }
    }
}
