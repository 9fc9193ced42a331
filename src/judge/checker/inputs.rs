//! Made-up inputs: a tensor's sizes, a kind of data, and any settings that steer the shader down a branch.

use std::collections::HashMap;

use super::comparisons::Comparisons;
use super::conventions::{self, Extent};
use super::rig::{Observation, Rig};
use super::settings::{self, Setting};
use super::workgroup;
use crate::devices::simulator::Budget;
use crate::devices::simulator::program::Program;
use crate::dispatch::data::{Contents, Number, Scalar, Shape};
use crate::dispatch::job::{Run, Work};
use crate::judge::progress::Stop;
use crate::manifest::target::Stage;
use crate::scenarios::inputs::fills::{contents, identities};
use crate::scenarios::inputs::plan::Plan;
use crate::scenarios::inputs::random::Random;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Data {
    Small,
    Positive,
    /// Integers of any bits, for packed values.
    Packed,
    /// Their squares, and a few of their sums, are too much for a 16-bit float. So is `exp` for a 32-bit one.
    Large,
    LargeNegative,
    /// The sum of three is too much for a 16-bit float.
    Huge,
    /// This resource holds zeros, and the others small values.
    Zero(usize),
}

impl Data {
    fn words(self, plan: &Plan) -> String {
        match self {
            Self::Small => "floats from -2 to 2, and integers from 0 to 3".into(),
            Self::Positive => "floats from 0.25 to 2, and integers from 1 to 4".into(),
            Self::Packed => "floats from -16 to 16, and any integers".into(),
            Self::Large => "floats from 100 to 200".into(),
            Self::LargeNegative => "floats from -200 to -100".into(),
            Self::Huge => "floats near 30000".into(),
            Self::Zero(index) => format!("zeros in `{}`", plan.job.resources[index].name),
        }
    }

    fn value(self, scalar: Scalar, random: &mut Random) -> Number {
        let mut sixteenths = |low, high| Number::Float(random.between(low, high) as f64 / 16.0);
        match (self, scalar.range()) {
            _ if matches!(scalar, Scalar::Unorm(_) | Scalar::Snorm(_)) => sixteenths(1, 16),
            (Self::Packed, Some(range)) => {
                Number::Int(random.between(*range.start(), *range.end()))
            }
            (Self::Small, Some(_)) => Number::Int(random.between(0, 3)),
            (_, Some(_)) => Number::Int(random.between(1, 4)),
            (Self::Positive, None) => sixteenths(4, 32),
            (Self::Packed, None) => sixteenths(-256, 256),
            (Self::Large, None) => sixteenths(1600, 3200),
            (Self::LargeNegative, None) => sixteenths(-3200, -1600),
            (Self::Huge, None) => sixteenths(464_000, 496_000),
            // Never zero, so that two resources do not divide zero by zero.
            (Self::Small | Self::Zero(_), None) => {
                Number::Float((2 * random.between(-32, 31) + 1) as f64 / 32.0)
            }
        }
    }
}

#[derive(Clone)]
pub struct Inputs {
    pub extent: Extent,
    pub data: Data,
    pub steered: Vec<(usize, Number)>,
}

/// Round sizes, awkward ones, long rows, one plane whose rows end just past a workgroup, and a single element.
pub fn usual() -> [Inputs; 5] {
    let all = [
        (&[8, 8, 8, 4], Data::Small),
        (&[5, 3, 7, 2], Data::Positive),
        (&[256, 2, 2, 1], Data::Small),
        (&[70, 5, 1, 1], Data::Positive),
        (&[1, 1, 1, 1], Data::Positive),
    ];
    all.map(|(sides, data)| Inputs {
        extent: Extent(sides),
        data,
        steered: Vec::new(),
    })
}

/// Makes runs for one variant.
pub struct Maker {
    settings: Vec<Setting>,
    pub comparisons: Comparisons,
    contents: HashMap<Data, Vec<Contents>>,
}

impl Maker {
    /// `program` is that of `plan`.
    pub fn of(program: &Program, plan: &Plan) -> Self {
        let settings = settings::of(plan);
        Self {
            comparisons: Comparisons::of(program, &plan.job, &settings),
            settings,
            contents: HashMap::new(),
        }
    }

    /// A tensor of six axes, if the shader reads sizes or strides for more than four.
    pub fn with_many_axes(&self) -> Option<Inputs> {
        let mut settings = self.settings.iter().zip(&self.comparisons.roles);
        let has_more = settings.any(|(setting, role)| {
            setting.component == 4 && setting.scalar.range().is_some() && role.is_read
        });
        has_more.then(|| Inputs {
            extent: Extent(&[3, 2, 1, 2, 3, 2]),
            data: Data::Positive,
            steered: Vec::new(),
        })
    }

    /// One for each setting.
    pub fn values(&self, inputs: &Inputs) -> Vec<Number> {
        let usual = |(index, setting): (usize, &Setting)| match setting.scalar.range() {
            None => {
                Number::Float(conventions::float(setting).unwrap_or(0.5 + (index % 3) as f64 / 8.0))
            }
            Some(_) => {
                let named = conventions::integer(setting, inputs.extent);
                let is_index = self.comparisons.roles[index].is_index;
                let named = named.filter(|&value| !is_index || value < 4);
                Number::Int(
                    named
                        .or(self.comparisons.mode(index))
                        .unwrap_or(inputs.extent.0[0]),
                )
            }
        };
        let mut values = Vec::from_iter(self.settings.iter().enumerate().map(usual));
        inputs
            .steered
            .iter()
            .for_each(|&(index, value)| values[index] = value);
        for (index, setting) in self
            .settings
            .iter()
            .enumerate()
            .filter(|(_, setting)| setting.scalar.range().is_some())
        {
            let value_of = |name: &str| {
                let other = self.settings.iter().position(|other| other.name() == name);
                values[other.filter(|_| name != setting.name())?].whole()
            };
            let product = || {
                conventions::product_named(setting.name(), &value_of)
                    .filter(|_| setting.name().contains('_'))
            };
            if let Some(derived) =
                conventions::fast_division(setting.name(), inputs.extent, &value_of)
                    .or_else(product)
            {
                values[index] = Number::Int(derived);
            }
        }
        values
    }

    /// `usual` with about half of its integer members at other powers of two.
    pub fn scattered(&self, usual: &Inputs, seed: u64) -> Inputs {
        let (mut inputs, mut random, mut value) = (usual.clone(), Random::new(&[seed]), None);
        for (index, setting) in self.settings.iter().enumerate() {
            if setting.component == 0 {
                value = [1, 2, 4, 16, 64, 256, 4096]
                    .get(random.between(0, 13) as usize)
                    .copied();
            }
            if setting.scalar.range().is_some() && !self.comparisons.roles[index].is_index {
                inputs
                    .steered
                    .extend(value.map(|value| (index, Number::Int(value))));
            }
        }
        inputs
    }

    pub fn run(
        &mut self,
        rig: &mut Rig,
        inputs: &Inputs,
        budget: Budget,
    ) -> Result<Observation, Stop> {
        let run = self.make(&rig.plan, inputs, workgroup::grid(rig.program()));
        rig.run(run, budget)
    }

    fn make(&mut self, plan: &Plan, inputs: &Inputs, grid: [u32; 3]) -> Run {
        let values = self.values(inputs);
        let mut run = Run {
            label: self.label(plan, inputs.data, &values),
            push: vec![0; plan.job.push_size as usize],
            contents: self
                .contents
                .entry(inputs.data)
                .or_insert_with(|| all_contents(plan, inputs.data))
                .clone(),
            work: if plan.job.stage == Stage::Compute {
                Work::Grid(grid)
            } else {
                plan.drawing()
            },
        };
        for (setting, value) in self.settings.iter().zip(values) {
            let bytes = setting
                .holder
                .map_or(&mut run.push, |index| &mut run.contents[index].head);
            setting.scalar.write(value, &mut bytes[setting.offset..]);
        }
        if plan.places_vertices() {
            identities(&plan.push, 0, &mut run.push);
            let controls = plan
                .parts
                .iter()
                .zip(&mut run.contents)
                .filter(|(part, _)| part.control);
            controls.for_each(|(part, contents)| identities(&part.shape, 0, &mut contents.head));
        }
        run
    }

    /// Names each member that the program reads.
    fn label(&self, plan: &Plan, data: Data, values: &[Number]) -> String {
        let indexes = Vec::from_iter(0..values.len());
        let members = indexes.chunk_by(|_, &next| self.settings[next].component > 0);
        let read = members.filter(|member| {
            member
                .iter()
                .any(|&index| self.comparisons.roles[index].is_read)
        });
        let shown = |member: &[usize]| {
            let Setting { path, offset, .. } = &self.settings[member[0]];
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
        let settings = Vec::from_iter(read.map(shown)).join(", ");
        let between = if settings.is_empty() { "" } else { "; " };
        format!("{settings}{between}made-up data with {}", data.words(plan))
    }
}

fn all_contents(plan: &Plan, data: Data) -> Vec<Contents> {
    let of_part = |(index, (resource, part))| {
        let seed = |shape: &Shape, bytes: &mut [u8], place: u64, is_control: bool| {
            let (mut random, kind) = (
                Random::new(&[place]),
                if is_control { Data::Positive } else { data },
            );
            if kind != Data::Zero(index) {
                shape.each(0, bytes.len(), &mut |offset, scalar| {
                    scalar.write(kind.value(scalar, &mut random), &mut bytes[offset..])
                });
            }
        };
        contents(resource, part, seed)
    };
    plan.job
        .resources
        .iter()
        .zip(&plan.parts)
        .enumerate()
        .map(of_part)
        .collect()
}
