//! Turns a guess into the values of a run.

use std::collections::HashMap;

use super::conventions;
use super::data::Data;
use super::guess::{Guess, Sizes};
use super::uniforms::{self, Uniform};
use super::uses::Uses;
use crate::devices::simulator::program::Program;
use crate::dispatch::data::{Contents, Number, Shape};
use crate::dispatch::job::{Run, Work};
use crate::manifest::target::Stage;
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
            contents: HashMap::new(),
        }
    }

    /// A tensor of six axes, if the shader reads sizes or strides for more than four.
    pub(super) fn with_many_axes(&self) -> Option<Guess> {
        let mut uniforms = self.uniforms.iter().zip(&self.uses.roles);
        let has_more = uniforms.any(|(uniform, role)| {
            uniform.component == 4 && uniform.scalar.range().is_some() && role.is_read
        });
        has_more.then(|| Guess::tensor(&[3, 2, 1, 2, 3, 2], Data::Positive))
    }

    /// `usual` with about half of its integer members at other powers of two.
    pub(super) fn rescaled(&self, usual: &Guess, seed: u64) -> Guess {
        let (mut guess, mut random, mut value) = (usual.clone(), Random::new(&[seed]), None);
        for (index, uniform) in self.uniforms.iter().enumerate() {
            if uniform.component == 0 {
                value = [1, 2, 4, 16, 64, 256, 4096]
                    .get(random.between(0, 13) as usize)
                    .copied();
            }
            if uniform.scalar.range().is_some() && !self.uses.roles[index].is_index {
                guess
                    .steered
                    .extend(value.map(|value| (index, Number::Int(value))));
            }
        }
        guess
    }

    /// One for each uniform.
    pub(super) fn values(&self, guess: &Guess) -> Vec<Number> {
        let extent = match guess.sizes {
            Sizes::Tensor(extent) => extent,
            Sizes::Between(low, high) => return self.drawn(low, high, guess.data),
        };
        let usual = |(index, uniform): (usize, &Uniform)| match uniform.scalar.range() {
            None => {
                Number::Float(conventions::float(uniform).unwrap_or(0.5 + (index % 3) as f64 / 8.0))
            }
            Some(_) => {
                let is_index = self.uses.roles[index].is_index;
                let named =
                    conventions::integer(uniform, extent).filter(|&value| !is_index || value < 4);
                Number::Int(named.or(self.uses.mode(index)).unwrap_or(extent.0[0]))
            }
        };
        let mut values = Vec::from_iter(self.uniforms.iter().enumerate().map(usual));
        for &(index, value) in &guess.steered {
            values[index] = value;
        }
        for (index, uniform) in self
            .uniforms
            .iter()
            .enumerate()
            .filter(|(_, uniform)| uniform.scalar.range().is_some())
        {
            let value_of = |name: &str| {
                let other = self.uniforms.iter().position(|other| other.name() == name);
                values[other.filter(|_| name != uniform.name())?].whole()
            };
            let product = || {
                conventions::product_named(uniform.name(), &value_of)
                    .filter(|_| uniform.name().contains('_'))
            };
            if let Some(derived) =
                conventions::fast_division(uniform.name(), extent, &value_of).or_else(product)
            {
                values[index] = Number::Int(derived);
            }
        }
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
            work: if plan.job.stage == Stage::Compute {
                work
            } else {
                plan.drawing()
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
        let read =
            members.filter(|member| member.iter().any(|&index| self.uses.roles[index].is_read));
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
        format!("{uniforms}{between}made-up data with {}", data.words(plan))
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
