//! Makes up inputs for a variant that has no case.
//!
//! Integers in uniforms and push constants are mostly sizes and strides, so they are small. Floats
//! are sixteenths, which every float type holds exactly and which sometimes tie.

use super::plan::{Part, Plan};
use super::random::Random;
use crate::dispatch::data::{Contents, Number, Scalar, Shape};
use crate::dispatch::job::{Resource, Run, Work};
use crate::manifest::target::Stage;

/// Elements after which data repeats. A prime, so that no likely stride lands on the same values.
const PERIOD: usize = 127;
/// A storage block's fixed part of at most this many bytes is taken for settings.
const SETTINGS_BYTES: usize = 64;
const LONG_ARRAY_BYTES: usize = 64 << 10;
const PUSH_SEED: u64 = u64::MAX;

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

#[derive(Clone, Copy, PartialEq)]
enum Data {
    /// Floats from -2 to 2; integers from 0 to 3, which can serve as indexes.
    Small,
    /// Nothing below or at zero, for roots, logarithms and divisors.
    Positive,
    /// Integers of any bits, for packed values; floats from -16 to 16.
    Wide,
}

/// When a fill is worth its risk.
#[derive(Clone, Copy, PartialEq)]
pub enum Tier {
    Always,
    /// Long loops: for a variant that wrote nothing otherwise.
    Large,
    /// Only once screening has passed it.
    Screened,
}

pub struct Fill {
    number: usize,
    /// The range of integers in uniforms and push constants.
    settings: (i128, i128),
    data: Data,
    pub tier: Tier,
}

const PLAIN: [((i128, i128), Data, Tier); 5] = [
    ((1, 1), Data::Small, Tier::Always),
    ((2, 2), Data::Positive, Tier::Always),
    ((4, 4), Data::Small, Tier::Always),
    ((1, 4), Data::Small, Tier::Always),
    ((32, 32), Data::Small, Tier::Large),
];

/// Each is drawn with each kind of data. Compiling is what costs; a further run is almost free.
const SCREENED: [(i128, i128); 11] = [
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

pub fn all() -> impl Iterator<Item = Fill> {
    let kinds = |settings| {
        [Data::Small, Data::Positive, Data::Wide].map(|data| (settings, data, Tier::Screened))
    };
    let rows = PLAIN
        .into_iter()
        .chain(SCREENED.into_iter().flat_map(kinds));
    (1..)
        .zip(rows)
        .map(|(number, (settings, data, tier))| Fill {
            number,
            settings,
            data,
            tier,
        })
}

impl Fill {
    pub fn run(&self, plan: &Plan) -> Run {
        let mut push = vec![0; plan.job.push_size as usize];
        self.seed(&plan.push, &mut push, PUSH_SEED, true, plan);
        let parts = plan.job.resources.iter().zip(&plan.parts);
        Run {
            label: format!(
                "fill {} (integers from {} to {})",
                self.number, self.settings.0, self.settings.1
            ),
            push,
            contents: parts
                .map(|(resource, part)| {
                    contents(resource, part, |shape, bytes, place, control| {
                        self.seed(shape, bytes, place, control, plan)
                    })
                })
                .collect(),
            work: match plan.job.stage {
                Stage::Compute => Work::Groups(self.groups()),
                _ => plan.drawing(),
            },
        }
    }

    /// Large settings mean long loops, so they get few groups.
    fn groups(&self) -> Vec<[u32; 3]> {
        if self.settings.0 >= 32 {
            return GROUPS[..2].to_vec();
        }
        let mut random = Random::new(&[self.number as u64]);
        let drawn = [8, 2, 2].map(|most| random.between(0, most) as u32);
        GROUPS
            .into_iter()
            .chain((!GROUPS.contains(&drawn)).then_some(drawn))
            .collect()
    }

    fn seed(&self, shape: &Shape, bytes: &mut [u8], place: u64, control: bool, plan: &Plan) {
        let mut random = Random::new(&[self.number as u64, place]);
        shape.each(0, bytes.len(), &mut |offset, scalar| {
            scalar.write(
                self.value(scalar, control, &mut random),
                &mut bytes[offset..],
            );
        });
        if control && plan.places_vertices() {
            identities(shape, 0, bytes);
        }
    }

    fn value(&self, scalar: Scalar, control: bool, random: &mut Random) -> Number {
        let mut sixteenths = |low, high| Number::Float(random.between(low, high) as f64 / 16.0);
        match (scalar, scalar.range()) {
            (Scalar::Unorm(_) | Scalar::Snorm(_), _) => sixteenths(1, 16),
            // A negative step can make a loop endless, so only screened fills have them.
            (_, None) if control && self.tier == Tier::Screened && self.data != Data::Positive => {
                let size = sixteenths(4, 32).float();
                Number::Float(if random.bits().is_multiple_of(4) {
                    -size
                } else {
                    size
                })
            }
            (_, None) if control || self.data == Data::Positive => sixteenths(4, 32),
            (_, None) if self.data == Data::Wide => sixteenths(-256, 256),
            (_, None) => sixteenths(-32, 32),
            (_, Some(range)) => Number::Int(match self.data {
                _ if control => random.between(self.settings.0, self.settings.1),
                Data::Small => random.between(0, 3),
                Data::Positive => random.between(1, 4),
                Data::Wide => random.between(*range.start(), *range.end()),
            }),
        }
    }
}

/// The bytes before the array that repeats.
fn head_bytes(resource: &Resource, part: &Part) -> usize {
    // A long array of fixed length repeats too, or each fill would hold all of it.
    let open = part.shape.trailing_array(LONG_ARRAY_BYTES);
    open.map_or(resource.size, |(offset, ..)| offset)
}

/// How many bytes at the start of a resource are taken for settings.
pub fn settings_bytes(resource: &Resource, part: &Part) -> usize {
    let size = head_bytes(resource, part);
    if part.read && (part.control || size <= SETTINGS_BYTES) {
        size
    } else {
        0
    }
}

/// `seed` fills bytes of some shape, given a number for their place and whether they are settings.
pub fn contents(
    resource: &Resource,
    part: &Part,
    seed: impl Fn(&Shape, &mut [u8], u64, bool),
) -> Contents {
    if !part.read {
        return Contents::marked();
    }
    let mut head = vec![0; head_bytes(resource, part)];
    seed(
        &part.shape,
        &mut head,
        part.seed,
        settings_bytes(resource, part) > 0,
    );
    let mut tile = Vec::new();
    if let Some((_, stride, element)) = part.shape.trailing_array(LONG_ARRAY_BYTES) {
        tile.resize((stride * PERIOD).min(resource.size), 0);
        let row = Shape::Array {
            length: None,
            stride,
            inner: Box::new(element.clone()),
        };
        seed(&row, &mut tile, !part.seed, false);
    }
    Contents { head, tile }
}

/// Makes each 4x4 matrix the identity, so that a vertex stage's triangles land on the target.
pub fn identities(shape: &Shape, start: usize, bytes: &mut [u8]) {
    match shape {
        Shape::Struct(fields) => fields
            .iter()
            .for_each(|field| identities(&field.shape, start + field.offset, bytes)),
        Shape::Array {
            length: Some(4),
            inner,
            ..
        } if shape.count(0) == 16 && matches!(**inner, Shape::Array { .. }) => {
            for (index, (offset, scalar)) in
                shape.places(start, bytes.len()).into_iter().enumerate()
            {
                scalar.write(Number::Int((index % 5 == 0).into()), &mut bytes[offset..]);
            }
        }
        Shape::Array {
            length: Some(length),
            stride,
            inner,
        } => {
            let size = bytes.len();
            let starts = (0..*length)
                .map(|index| start + index * stride)
                .take_while(|&start| start < size);
            starts.for_each(|start| identities(inner, start, bytes));
        }
        _ => {}
    }
}
