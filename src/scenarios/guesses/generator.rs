//! Turns a guess into the values of a run.

use std::collections::HashMap;

use super::division::Division;
use super::guess::{Extent, Guess, Sizes};
use super::roles::Role;

use super::data::Data;
use super::uniforms::{self, Uniform};
use super::uses::Uses;
use crate::devices::simulator::program::Program;
use crate::dispatch::data::{Contents, Number, Shape};
use crate::dispatch::job::{Run, Work};
use crate::scenarios::plan::Plan;
use crate::scenarios::random::Random;

/// The workgroups that are run one after another, where nothing says which exist.
const GROUPS: [[u32; 3]; 10] = [
    [0, 0, 0],
    [1, 0, 0],
    [2, 0, 0],
    [3, 0, 0],
    [6, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
    [1, 1, 1],
    [1, 3, 2],
    [21, 0, 0],
];
/// From this size on, loops are long, and few workgroups are run.
const LARGE_SIZE: i128 = 32;

/// Serves all plans that differ only in their constants.
pub struct Generator {
    pub(super) uniforms: Vec<Uniform>,
    pub(super) uses: Uses,
    /// For some uniforms, the largest value at which the shader's arrays are long enough.
    pub(super) limits: HashMap<usize, i128>,
    contents: HashMap<Data, Vec<Contents>>,
}

impl Generator {
    /// `program` is that of `plan`. Without it, nothing is known of what the uniforms are for.
    pub fn new(plan: &Plan, program: Option<&Program>) -> Self {
        let uniforms = uniforms::of(plan);
        let uses = program.map_or_else(
            || Uses::unknown(&uniforms),
            |program| Uses::of(program, &plan.job, &uniforms),
        );
        Self {
            uniforms,
            uses,
            limits: HashMap::new(),
            contents: HashMap::new(),
        }
    }

    /// A tensor of six axes, if the shader reads sizes or strides for more than four.
    pub(super) fn with_many_axes(&self) -> Option<Guess> {
        let mut uniforms = self.uniforms.iter().zip(&self.uses.roles);
        let has_more = uniforms.any(|(uniform, role)| {
            uniform.component == 4 && uniform.scalar.range().is_some() && *role != Role::Unread
        });
        has_more.then(|| Guess::tensor(&[3, 2, 1, 2, 3, 2], Data::Positive))
    }

    /// `usual` with about half of its members at other powers of two.
    pub(super) fn rescaled(&self, usual: &Guess, seed: u64) -> Guess {
        let mut guess = usual.clone();
        let mut random = Random::new(&[seed]);
        let mut power = None;
        for (index, (uniform, role)) in self.uniforms.iter().zip(&self.uses.roles).enumerate() {
            if uniform.component == 0 || seed % 2 == 1 {
                power = [0, 1, 2, 4, 6, 8, 12]
                    .get(random.between(0, 13) as usize)
                    .copied();
            }
            guess
                .steered
                .extend(power.and_then(|power: i32| match role {
                    Role::Size(_)
                    | Role::Total
                    | Role::Stride(_)
                    | Role::Scale(_)
                    | Role::Offset => Some((index, Number::Int(1 << power))),
                    Role::Factor => Some((index, Number::Float(2f64.powi(power - 6)))),
                    _ => None,
                }));
        }
        guess
    }

    fn usual_value(&self, index: usize, extent: Extent) -> Number {
        let uniform = &self.uniforms[index];
        let is_float = uniform.scalar.range().is_none();
        let float = Number::Float(0.5 + (index % 3) as f64 / 8.0);
        let whole = match self.uses.roles[index] {
            Role::LowerBound if is_float => return Number::Float(-1000.0),
            Role::UpperBound if is_float => return Number::Float(1000.0),
            Role::Mode if is_float => return self.uses.least_hint(index).unwrap_or(float),
            _ if is_float => return float,
            Role::Mode => return self.uses.least_hint(index).unwrap_or(Number::Int(0)),
            Role::Index(length) => (uniform.component as i128)
                .min(i128::from(length) - 1)
                .max(0),
            Role::Size(axis) => extent.side(axis),
            Role::Total => extent.stride(usize::MAX),
            Role::Stride(axis) => extent.stride(axis),
            Role::Scale(axis) => extent.scale.unwrap_or(extent.stride(axis)),
            Role::Offset => extent.offset,
            Role::Shift => (extent.side(0) as u128).next_power_of_two().ilog2().into(),
            Role::LowerBound => -128,
            Role::UpperBound => 127,
            // Other constants may bring in code that reads it.
            Role::Unread | Role::Factor => extent.side(uniform.component),
        };
        Number::Int(
            self.limits
                .get(&index)
                .map_or(whole, |&limit| whole.min(limit)),
        )
    }

    /// One for each uniform.
    pub(super) fn values(&self, guess: &Guess) -> Vec<Number> {
        let extent = match guess.sizes {
            Sizes::Tensor(extent) => extent,
            Sizes::Between(low, high) => return self.drawn(low, high, guess.data),
        };
        let mut values =
            Vec::from_iter((0..self.uniforms.len()).map(|index| self.usual_value(index, extent)));
        for &(index, value) in &guess.steered {
            values[index] = value;
        }
        Division::settle(&self.uses.divisions, &mut values, extent.side(0) as u64);
        values
    }

    /// A negative step can make a loop endless, so floats have a sign only beside packed data, which is never harmless.
    fn drawn(&self, low: i128, high: i128, data: Data) -> Vec<Number> {
        let mut random = Random::new(&[
            low as u64,
            high as u64,
            u64::from(data == Data::Small),
            u64::from(data == Data::Packed),
        ]);
        let draw = |uniform: &Uniform| match uniform.scalar.range() {
            Some(_) => Number::Int(random.between(low, high)),
            None => {
                let size = Data::Positive.value(uniform.scalar, &mut random).float();
                Number::Float(if data == Data::Packed && random.bits().is_multiple_of(3) {
                    -size
                } else {
                    size
                })
            }
        };
        self.uniforms.iter().map(draw).collect()
    }

    /// A run of about ten workgroups, one after another, so that none races with another.
    pub fn run_in_turn(&mut self, plan: &Plan, guess: &Guess) -> Run {
        let is_large = matches!(guess.sizes, Sizes::Between(LARGE_SIZE.., _));
        self.run(
            plan,
            guess,
            Work::Groups(GROUPS[..if is_large { 2 } else { GROUPS.len() }].to_vec()),
        )
    }

    /// `work` is for a compute shader; any other draws.
    pub fn run(&mut self, plan: &Plan, guess: &Guess, work: Work) -> Run {
        let mut values = self.values(guess);
        let all = || {
            (0..plan.parts.len())
                .map(|index| guess.data.contents(plan, index))
                .collect()
        };
        let mut run = Run {
            label: String::new(),
            push: vec![0; plan.job.push_size as usize],
            contents: self.contents.entry(guess.data).or_insert_with(all).clone(),
            work: match plan.drawing() {
                _ if plan.job.stage.has_workgroups() => work,
                Work::Draw { vertices, extent } => Work::Draw {
                    vertices: vertices.min(self.uses.vertices.unwrap_or(vertices)),
                    extent,
                },
                drawing => drawing,
            },
        };
        for (uniform, &value) in self.uniforms.iter().zip(&values) {
            uniform
                .scalar
                .write(value, &mut uniform.bytes_in(&mut run)[uniform.offset..]);
        }
        if plan.places_vertices() {
            let mut skew = (guess.data == Data::Small).then(|| Random::new(&[]));
            near_identities(&plan.push, 0, &mut run.push, &mut skew);
            for (part, contents) in plan
                .parts
                .iter()
                .zip(&mut run.contents)
                .filter(|(part, _)| part.control)
            {
                near_identities(&part.shape, 0, &mut contents.head, &mut skew);
            }
            values = self
                .uniforms
                .iter()
                .map(|uniform| {
                    uniform
                        .scalar
                        .read(&uniform.bytes_in(&mut run)[uniform.offset..])
                })
                .collect();
        }
        run.label = self.label(plan, guess.data, &values);
        run
    }

    /// Names each member that the program reads.
    fn label(&self, plan: &Plan, data: Data, values: &[Number]) -> String {
        let indexes = Vec::from_iter(0..values.len());
        let members = indexes.chunk_by(|_, &next| self.uniforms[next].component > 0);
        let read = members.filter(|member| {
            member
                .iter()
                .any(|&index| self.uses.roles[index] != Role::Unread)
        });
        let shown = |member: &[usize]| {
            let Uniform { path, offset, .. } = &self.uniforms[member[0]];
            let name = if path.is_empty() {
                format!("byte {offset}")
            } else {
                path.clone()
            };
            match member {
                &[only] => format!("{name}={}", values[only]),
                _ => format!(
                    "{name}=({})",
                    Vec::from_iter(member.iter().map(|&index| values[index].to_string()))
                        .join(", ")
                ),
            }
        };
        let uniforms = Vec::from_iter(read.map(shown)).join(", ");
        let between = if uniforms.is_empty() { "" } else { "; " };
        format!("{uniforms}{between}guessed data with {}", data.words(plan))
    }
}

/// Makes each 4x4 matrix the identity, so that a vertex stage's triangles land on the target. With `skew`, each is a
/// little off in its own way, so that it shows which are applied, and in which order.
fn near_identities(shape: &Shape, start: usize, bytes: &mut [u8], skew: &mut Option<Random>) {
    match shape {
        Shape::Struct(fields) => {
            for field in fields {
                near_identities(&field.shape, start + field.offset, bytes, skew);
            }
        }
        Shape::Array {
            length: Some(4),
            inner,
            ..
        } if shape.count(0) == 16 && matches!(**inner, Shape::Array { .. }) => {
            for (index, (offset, scalar)) in
                shape.places(start, bytes.len()).into_iter().enumerate()
            {
                // A flat triangle is moved into the range of depths.
                let (low, high) = if index == 14 { (12, 16) } else { (-4, 4) };
                let off = skew.as_mut().map_or(0, |random| random.between(low, high));
                scalar.write(
                    Number::Float(f64::from(index % 5 == 0) + off as f64 / 64.0),
                    &mut bytes[offset..],
                );
            }
        }
        Shape::Array {
            length: Some(length),
            stride,
            inner,
        } => {
            let size = bytes.len();
            for start in (0..*length)
                .map(|index| start + index * stride)
                .take_while(|&start| start < size)
            {
                near_identities(inner, start, bytes, skew);
            }
        }
        _ => {}
    }
}
