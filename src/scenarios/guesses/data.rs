//! Guesses the contents of buffers and images.
//!
//! Floats are multiples of a small power of two, which every float type holds exactly and which sometimes tie.

use crate::dispatch::data::{Contents, Number, Scalar, Shape};
use crate::dispatch::job::{Kind, Resource, Run};
use crate::scenarios::plan::{Part, Plan};
use crate::scenarios::random::Random;

/// Elements after which data repeats. A prime, so that no likely stride lands on the same values.
const PERIOD: usize = 127;
/// A storage block's fixed part of at most this many bytes is taken for uniforms.
const UNIFORM_BYTES: usize = 64;
const LONG_ARRAY_BYTES: usize = 64 << 10;
/// What a depth attachment starts with. It must lie from 0 to 1.
const FIRST_DEPTH: f32 = 0.8765;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Special {
    Zero,
    MinusOne,
    MinusInfinity,
    Infinity,
}

impl Special {
    fn value(self) -> Number {
        match self {
            Self::Zero => Number::Int(0),
            Self::MinusOne => Number::Int(-1),
            Self::MinusInfinity => Number::Float(f64::NEG_INFINITY),
            Self::Infinity => Number::Float(f64::INFINITY),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Data {
    /// Its integers can serve as indexes.
    Small,
    /// Floats above zero and up to one, for roots, logarithms and divisors.
    Positive,
    /// Integers of any bits, for packed values.
    Packed,
    /// Their squares, and a few of their sums, are too much for a 16-bit float. So is `exp` for a 32-bit one.
    Large,
    LargeNegative,
    /// The sum of three is too much for a 16-bit float.
    Huge,
    /// This resource holds one value throughout, and the others small values.
    Filled(usize, Special),
}

impl Data {
    pub fn words(self, plan: &Plan) -> String {
        match self {
            Self::Small => "floats from -2 to 2, and integers from 0 to 3".into(),
            Self::Positive => "floats from 0.125 to 1, and integers from 1 to 4".into(),
            Self::Packed => "floats from -16 to 16, and any integers".into(),
            Self::Large => "floats from 100 to 200".into(),
            Self::LargeNegative => "floats from -200 to -100".into(),
            Self::Huge => "floats near 30000".into(),
            Self::Filled(index, Special::Zero) => {
                format!("zeros in `{}`", plan.job.resources[index].name)
            }
            Self::Filled(index, special) => format!(
                "{} throughout `{}`",
                special.value(),
                plan.job.resources[index].name
            ),
        }
    }

    pub fn value(self, scalar: Scalar, random: &mut Random) -> Number {
        let mut sixteenths = |low, high| Number::Float(random.between(low, high) as f64 / 16.0);
        match (self, scalar.range()) {
            _ if matches!(scalar, Scalar::Unorm(_) | Scalar::Snorm(_)) => sixteenths(1, 16),
            (Self::Packed, Some(range)) => {
                Number::Int(random.between(*range.start(), *range.end()))
            }
            (Self::Small, Some(_)) => Number::Int(random.between(0, 3)),
            (_, Some(_)) => Number::Int(random.between(1, 4)),
            (Self::Positive, None) => sixteenths(2, 16),
            (Self::Packed, None) => sixteenths(-256, 256),
            (Self::Large, None) => sixteenths(1600, 3200),
            (Self::LargeNegative, None) => sixteenths(-3200, -1600),
            (Self::Huge, None) => sixteenths(464_000, 496_000),
            // Never zero, so that two resources do not divide zero by zero.
            (Self::Small | Self::Filled(..), None) => {
                Number::Float((2 * random.between(-32, 31) + 1) as f64 / 32.0)
            }
        }
    }

    /// What the resource with this index holds.
    pub fn contents(self, plan: &Plan, index: usize) -> Contents {
        let (resource, part) = (&plan.job.resources[index], &plan.parts[index]);
        if let Kind::Depth(_) = resource.kind {
            return Contents {
                head: Vec::new(),
                tile: FIRST_DEPTH.to_le_bytes().into(),
            };
        } else if !part.read {
            return Contents::marked();
        }
        let filled = |data: Self, shape: &Shape, size: usize, seed: u64| {
            let (mut bytes, mut random) = (vec![0; size], Random::new(&[seed]));
            shape.each(0, size, &mut |offset, scalar| {
                let value = match data {
                    Self::Filled(filled, special) if filled == index => special.value(),
                    _ => data.value(scalar, &mut random),
                };
                scalar.write(value, &mut bytes[offset..])
            });
            bytes
        };
        let of_head = if uniform_bytes(resource, part) > 0 {
            Self::Positive
        } else {
            self
        };
        let tile = part
            .shape
            .trailing_array(LONG_ARRAY_BYTES)
            .map(|(_, stride, element)| {
                let row = Shape::Array {
                    length: None,
                    stride,
                    inner: Box::new(element.clone()),
                };
                filled(self, &row, (stride * PERIOD).min(resource.size), !part.seed)
            });
        Contents {
            head: filled(of_head, &part.shape, head_bytes(resource, part), part.seed),
            tile: tile.unwrap_or_default(),
        }
    }
}

/// The bytes before the array that repeats. A long array of fixed length repeats too, or each run would hold all of it.
fn head_bytes(resource: &Resource, part: &Part) -> usize {
    part.shape
        .trailing_array(LONG_ARRAY_BYTES)
        .map_or(resource.size, |(offset, ..)| offset)
}

/// How many bytes at the start of a resource are taken for uniforms.
pub fn uniform_bytes(resource: &Resource, part: &Part) -> usize {
    let size = head_bytes(resource, part);
    if part.read && (part.control || size <= UNIFORM_BYTES) {
        size
    } else {
        0
    }
}

/// The indexes of the resources that the shader reads data from.
pub fn holders(plan: &Plan) -> impl Iterator<Item = usize> {
    let resources = plan.job.resources.iter().zip(&plan.parts).enumerate();
    resources
        .filter(|(_, (resource, part))| {
            part.read && part.is_touched && uniform_bytes(resource, part) < resource.size
        })
        .map(|(index, _)| index)
}

/// For a resource of a case that says nothing of its contents.
pub fn unknown_contents(plan: &Plan, index: usize) -> Vec<u8> {
    Data::Small
        .contents(plan, index)
        .after(plan.job.resources[index].size, &[])
}

/// A shape's run with guessed data wherever the shape gives none, and the indexes of those resources. `None` if it
/// leaves nothing to guess.
pub fn varied(plan: &Plan, run: &Run) -> Option<(Run, Vec<usize>)> {
    let open =
        Vec::from_iter(holders(plan).filter(|&index| run.contents[index] == Contents::default()));
    let mut varied = Run {
        label: format!("{}, with guessed data where it gives none", run.label),
        ..run.clone()
    };
    for &index in &open {
        varied.contents[index] = Data::Small.contents(plan, index);
        varied.contents[index].head
            [..uniform_bytes(&plan.job.resources[index], &plan.parts[index])]
            .fill(0);
    }
    (!open.is_empty()).then_some((varied, open))
}

/// The run with positive data in the resources that were guessed, and with the same uniforms.
pub fn with_positive(plan: &Plan, run: &Run, guessed: &[usize]) -> Run {
    let mut positive = run.clone();
    for &index in guessed {
        let kept = uniform_bytes(&plan.job.resources[index], &plan.parts[index]);
        let mut contents = Data::Positive.contents(plan, index);
        let bytes = contents.head.iter_mut().zip(&run.contents[index].head);
        bytes.take(kept).for_each(|(new, old)| *new = *old);
        positive.contents[index] = contents;
    }
    positive
}

/// The run with each float of its data larger by two steps of a 16-bit float.
pub fn nudged(plan: &Plan, run: &Run) -> Run {
    let mut nudged = run.clone();
    for index in holders(plan) {
        let size = plan.job.resources[index].size;
        let mut head = run.contents[index].after(size, &[]);
        plan.parts[index]
            .shape
            .each(0, size, &mut |offset, scalar| {
                if let Number::Float(value) = scalar.read(&head[offset..]) {
                    scalar.write(Number::Float(value + value / 512.0), &mut head[offset..]);
                }
            });
        nudged.contents[index] = Contents {
            head,
            tile: Vec::new(),
        };
    }
    nudged
}
