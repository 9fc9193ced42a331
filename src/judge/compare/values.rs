//! Compares what two runs of the same inputs wrote.

use crate::dispatch::data::{Change, Contents, Number, Scalar};
use crate::dispatch::job::{Resource, Run, Written};
use crate::judge::thumbnail::Thumbnail;
use crate::scenarios::plan::{Part, Plan};

/// How far apart two floats may be.
#[derive(Clone, Copy, PartialEq)]
pub enum Tolerance {
    Exact,
    /// For results that were computed with 64 bits, and rounded once.
    Wide,
    Usual,
    /// For a module that computes with halves.
    LowPrecision,
}

impl Tolerance {
    pub fn of(has_low_precision: bool) -> Self {
        if has_low_precision {
            Self::LowPrecision
        } else {
            Self::Usual
        }
    }

    /// Relative to the larger value, or to a floor if both are smaller.
    fn share(self, scalar: Scalar) -> f64 {
        match self {
            Self::Exact => 0.0,
            Self::Wide => 1e-9,
            Self::Usual if scalar.size() >= 4 => 1e-4,
            Self::Usual | Self::LowPrecision => 1e-2,
        }
    }
}

/// The values that differ in one resource.
pub struct Mismatches {
    /// Their places among the resource's values, in order.
    pub numbers: Vec<usize>,
    /// The first few, in words.
    shown: Vec<String>,
}

impl Mismatches {
    const SHOWN: usize = 4;

    pub fn new() -> Self {
        Self {
            numbers: Vec::new(),
            shown: Vec::new(),
        }
    }

    pub fn add(&mut self, number: usize, describe: impl FnOnce() -> String) {
        self.numbers.push(number);
        if self.shown.len() < Self::SHOWN {
            self.shown.push(describe());
        }
    }

    /// `None` when there are none.
    pub fn report(&self, name: &str, total: usize) -> Option<String> {
        (!self.numbers.is_empty()).then(|| {
            format!(
                "{} of {total} values of {name} differ\n{}",
                self.numbers.len(),
                self.shown.join("\n")
            )
        })
    }
}

/// Names value `index` of a resource; for an image, with its texel.
pub fn place(name: &str, resource: &Resource, part: &Part, index: usize) -> String {
    let (Some(picture), Some((.., texel))) = (resource.picture(), part.shape.open()) else {
        return format!("{name}[{index}]");
    };
    let (components, [width, height, _]) =
        (texel.count(0), picture.extent.map(|side| side as usize));
    let (at, c) = (index / components, index % components);
    format!(
        "{name}[{index}] (x={}, y={}, z={}, c={c})",
        at % width,
        at / width % height,
        at / width / height
    )
}

pub enum Agreement {
    /// Neither run wrote anything.
    Silent,
    Equal,
    Close,
    Different {
        report: String,
        all_involve_non_finite: bool,
        images: Vec<Thumbnail>,
    },
}

fn close(scalar: Scalar, a: Number, b: Number, tolerance: Tolerance, floor: f64) -> bool {
    let (x, y) = (a.float(), b.float());
    match scalar {
        _ if a == b || (x.is_nan() && y.is_nan()) => true,
        Scalar::Unorm(_) | Scalar::Snorm(_) if tolerance == Tolerance::Usual => {
            scalar.steps(a, b) <= 1.0
        }
        _ if scalar.range().is_some() || !x.is_finite() || !y.is_finite() => false,
        _ => (x - y).abs() <= tolerance.share(scalar) * x.abs().max(y.abs()).max(floor),
    }
}

/// How large the finite values are that a run changed `before` into. Masks and other sentinels are far larger than
/// the rest, and may be most of them, so it goes by the lowest quarter of the distinct sizes.
fn scale_of_written(part: &Part, before: &[u8], after: &[u8]) -> f64 {
    let mut sizes = Vec::new();
    part.shape.each(0, after.len(), &mut |offset, scalar| {
        if before[offset..][..scalar.size()] != after[offset..][..scalar.size()] {
            sizes.push(scalar.read(&after[offset..]).float().abs());
        }
    });
    sizes.retain(|size| size.is_finite());
    sizes.sort_unstable_by(f64::total_cmp);
    sizes.dedup();
    let most = sizes
        .get(sizes.len() / 4)
        .map_or(0.0, |quarter| 32.0 * quarter);
    sizes.into_iter().rfind(|&size| size <= most).unwrap_or(0.0)
}

/// `sides` are what two runs of a mesh or task stage have handed on.
fn hands_on_alike(sides: [&[Vec<Change>]; 2], tolerance: Tolerance) -> bool {
    let [[our_integers, ours], [their_integers, theirs]] = sides else {
        return sides[0] == sides[1];
    };
    let is_close = |(ours, theirs): (&Change, &Change)| {
        let double = Scalar::Float(8);
        let [a, b] = [ours, theirs].map(|value| double.read(&value.bytes));
        ours.offset == theirs.offset && close(double, a, b, tolerance, 1.0)
    };
    our_integers == their_integers
        && ours.len() == theirs.len()
        && ours.iter().zip(theirs).all(is_close)
}

/// `sides` are the variant under test and its reference.
pub fn agreement(plan: &Plan, run: &Run, sides: [&Written; 2], tolerance: Tolerance) -> Agreement {
    if sides[0] == sides[1] {
        return if sides[0].iter().all(Vec::is_empty) {
            Agreement::Silent
        } else {
            Agreement::Equal
        };
    }
    for (index, (resource, part)) in plan.job.resources.iter().zip(&plan.parts).enumerate() {
        if sides[0][index] == sides[1][index] || !resource.output {
            continue;
        }
        let [ours, theirs] =
            sides.map(|side| run.contents[index].after(resource.size, &side[index]));
        // A sum of halves that nearly cancels is as far off as its terms are large, and its neighbours
        // are the best sign of how large those are.
        let floor = if tolerance == Tolerance::LowPrecision {
            scale_of_written(
                part,
                &run.contents[index].after(resource.size, &[]),
                &theirs,
            )
            .max(1.0)
        } else {
            1.0
        };
        let (mut mismatches, mut count, mut all_involve_non_finite) = (Mismatches::new(), 0, true);
        part.shape.each(0, resource.size, &mut |offset, scalar| {
            count += 1;
            if ours[offset..][..scalar.size()] == theirs[offset..][..scalar.size()] {
                return;
            }
            let (a, b) = (scalar.read(&ours[offset..]), scalar.read(&theirs[offset..]));
            if !close(scalar, a, b, tolerance, floor) {
                all_involve_non_finite &= !a.float().is_finite() || !b.float().is_finite();
                let [a, b] =
                    [&ours, &theirs].map(|bytes| shown(scalar, &bytes[offset..], !part.read));
                mismatches.add(count - 1, || {
                    format!(
                        "{}: got {a}, the reference has {b}",
                        place(&resource.name, resource, part, count - 1)
                    )
                });
            }
        });
        if let Some(report) = mismatches.report(&resource.name, count) {
            return Agreement::Different {
                report,
                all_involve_non_finite,
                images: Thumbnail::of_mismatch(
                    resource,
                    part,
                    [("got", &ours), ("the reference", &theirs)],
                    &mismatches.numbers,
                ),
            };
        }
    }
    let count = plan.job.resources.len();
    if !hands_on_alike(sides.map(|side| &side[count..]), tolerance) {
        return Agreement::Different {
            report: "the stage hands on other values".into(),
            all_involve_non_finite: false,
            images: Vec::new(),
        };
    }
    Agreement::Close
}

/// A value in a report. In an output that was `marked`, the mark means that nothing was written.
pub fn shown(scalar: Scalar, bytes: &[u8], marked: bool) -> String {
    let untouched = marked
        && bytes[..scalar.size()]
            .iter()
            .all(|&byte| byte == Contents::MARK);
    format!(
        "{}{}",
        scalar.read(bytes),
        if untouched { " (not written)" } else { "" }
    )
}

#[cfg(test)]
mod tests {
    use super::Number::{Float, Int};
    use super::*;

    #[test]
    fn floats_may_be_a_little_apart_but_integers_and_infinities_may_not() {
        let single = |a, b| close(Scalar::Float(4), Float(a), Float(b), Tolerance::Usual, 1.0);
        assert!(single(1000.0, 1000.05) && single(f64::NAN, f64::NAN) && single(0.0, 5e-5));
        assert!(!single(1.0, 1.001) && !single(f64::INFINITY, 1e38) && !single(f64::NAN, 0.0));
        assert!(close(
            Scalar::Float(2),
            Float(1.0),
            Float(1.005),
            Tolerance::Usual,
            1.0
        ));
        assert!(!close(
            Scalar::Int(4),
            Int(1_000_000),
            Int(1_000_001),
            Tolerance::LowPrecision,
            1.0
        ));
    }
}
