//! One guess at a shader's values, and the lists of guesses that are tried.

use super::data::Data;
use crate::dispatch::data::Number;

#[derive(Clone)]
pub struct Guess {
    pub sizes: Sizes,
    pub data: Data,
    /// The uniforms that have been given values of their own, to steer the shader down a branch.
    pub steered: Vec<(usize, Number)>,
}

/// The sides of a tensor, with the innermost first, and how it is walked.
#[derive(Clone, Copy)]
pub struct Extent {
    pub sides: &'static [i128],
    pub offset: i128,
    /// What a coordinate is scaled by. With none, such a scale is taken for a stride.
    pub scale: Option<i128>,
}

impl Extent {
    pub fn side(self, axis: usize) -> i128 {
        self.sides.get(axis).copied().unwrap_or(1)
    }

    pub fn stride(self, axis: usize) -> i128 {
        self.sides.iter().take(axis).product()
    }
}

/// How the integers among the uniforms are chosen.
#[derive(Clone, Copy)]
pub enum Sizes {
    /// They all describe one tensor.
    Tensor(Extent),
    /// Each is drawn by itself.
    Between(i128, i128),
}

const RANGES: [(i128, i128); 11] = [
    (0, 1),
    (0, 3),
    (1, 2),
    (1, 3),
    (2, 5),
    (1, 8),
    (3, 8),
    (5, 12),
    (1, 20),
    (32, 40),
    (60, 140),
];

impl Guess {
    pub(super) fn tensor(sides: &'static [i128], data: Data) -> Self {
        Self {
            sizes: Sizes::Tensor(Extent {
                sides,
                offset: 0,
                scale: Some(1),
            }),
            data,
            steered: Vec::new(),
        }
    }

    fn between((low, high): (i128, i128), data: Data) -> Self {
        Self {
            sizes: Sizes::Between(low, high),
            data,
            steered: Vec::new(),
        }
    }

    pub(super) fn walked(mut self, offset: i128, scale: Option<i128>) -> Self {
        if let Sizes::Tensor(extent) = &mut self.sizes {
            *extent = Extent {
                offset,
                scale,
                ..*extent
            };
        }
        self
    }

    pub(super) fn steered_to(&self, uniform: usize, value: Number) -> Self {
        let mut guess = self.clone();
        guess.steered.push((uniform, value));
        guess
    }

    pub(super) fn with_data(&self, data: Data) -> Self {
        Self {
            data,
            ..self.clone()
        }
    }

    /// Round sizes, awkward ones, long rows, one plane whose rows end just past a workgroup, and a single element.
    pub(super) fn usual() -> [Self; 5] {
        [
            Self::tensor(&[8, 8, 8, 4], Data::Small),
            Self::tensor(&[5, 3, 7, 2], Data::Positive).walked(1, Some(2)),
            Self::tensor(&[256, 2, 2, 1], Data::Small),
            Self::tensor(&[70, 5, 1, 1], Data::Positive),
            Self::tensor(&[1, 1, 1, 1], Data::Positive),
        ]
    }

    /// Guesses so small that a driver on the processor can be given them untried.
    pub fn harmless() -> [Self; 4] {
        [
            ((1, 1), Data::Small),
            ((2, 2), Data::Positive),
            ((4, 4), Data::Small),
            ((1, 4), Data::Small),
        ]
        .map(|(range, data)| Self::between(range, data))
    }

    /// For a shader that writes nothing with the harmless ones.
    pub fn larger() -> Self {
        Self::between((32, 32), Data::Small)
    }

    /// Guesses in which no two uniforms need agree, so that a comparison can tell them apart.
    pub fn scattered() -> impl Iterator<Item = Self> {
        let with_data = |range| {
            [Data::Small, Data::Positive, Data::Packed].map(|data| Self::between(range, data))
        };
        Self::harmless()
            .into_iter()
            .chain([Self::larger()])
            .chain(RANGES.into_iter().flat_map(with_data))
    }

    /// The few of those that every comparison has.
    pub fn few_scattered() -> [Self; 4] {
        [
            ((1, 4), Data::Small),
            ((0, 3), Data::Positive),
            ((2, 5), Data::Packed),
            ((5, 12), Data::Small),
        ]
        .map(|(range, data)| Self::between(range, data))
    }
}
