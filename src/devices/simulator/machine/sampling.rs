//! Filters the texels around a point of an image.

use super::memory::Store;
use super::texels::read_texel;
use crate::devices::simulator::number::Primitive;
use crate::devices::simulator::program::ImageAction;
use crate::dispatch::job::Sampler;
use crate::manifest::{Addressing, Dimension};

pub struct Point {
    pub coordinates: [f64; 3],
    pub layer: f64,
    /// The depth to compare with.
    pub reference: Option<f64>,
    pub offsets: [i64; 3],
}

/// The face that a direction meets, and where.
fn on_cube([x, y, z]: [f64; 3]) -> (f64, [f64; 3]) {
    let (face, major, s, t) = if z.abs() >= x.abs() && z.abs() >= y.abs() {
        (4.0, z, x * z.signum(), -y)
    } else if y.abs() >= x.abs() {
        (2.0, y, x, z * y.signum())
    } else {
        (0.0, x, -z * x.signum(), -y)
    };
    let along = |side: f64| 0.5 * side / major.abs() + 0.5;
    (face + f64::from(major < 0.0), [along(s), along(t), 0.0])
}

/// `None` on the border.
fn wrapped(sampler: Sampler, index: i64, length: i64) -> Option<i64> {
    match (sampler.addressing, sampler.is_normalised) {
        (Addressing::Clamp, _) => (0..length).contains(&index).then_some(index),
        (Addressing::Repeat, true) => Some(index.rem_euclid(length)),
        (Addressing::MirroredRepeat, true) => {
            let folded = index.rem_euclid(2 * length);
            Some(folded.min(2 * length - 1 - folded))
        }
        _ => Some(index.clamp(0, length - 1)),
    }
}

/// With `gathers`, that component of each of four texels. A filter does not cross the edges of a cube.
pub fn sample(
    image: &Store,
    sampler: Sampler,
    action: &ImageAction,
    point: Point,
    gathers: Option<usize>,
) -> [u64; 4] {
    let Some((format, extent)) = image.texels.filter(|(_, extent)| !extent.contains(&0)) else {
        return [0; 4];
    };
    let (extent, layer) = (extent.map(i64::from), libm::rint(point.layer).max(0.0));
    let (axes, layer, coordinates) = match action.dimension {
        Dimension::Cube => {
            let (face, place) = on_cube(point.coordinates);
            (2, layer.min((extent[2] / 6 - 1) as f64) * 6.0 + face, place)
        }
        Dimension::D1 => (1, layer, point.coordinates),
        Dimension::D3 => (3, 0.0, point.coordinates),
        _ => (2, layer, point.coordinates),
    };
    let is_linear =
        gathers.is_some() || (sampler.is_linear && matches!(action.texel, Primitive::Float(_)));
    let (mut first, mut shares) = ([0, 0, (layer as i64).clamp(0, extent[2] - 1)], [0.0; 3]);
    for axis in 0..axes {
        let scale = if sampler.is_normalised {
            extent[axis] as f64
        } else {
            1.0
        };
        let place =
            f64::from((coordinates[axis] * scale) as f32) - if is_linear { 0.5 } else { 0.0 };
        first[axis] = i64::from(libm::floor(place) as i32) + point.offsets[axis];
        shares[axis] = if place.is_finite() {
            place - libm::floor(place)
        } else {
            0.0
        };
    }
    // Bit `axis` of a corner says whether it is the further texel along that axis.
    let texel = |corner: usize| {
        let mut place = first;
        for axis in 0..axes {
            match wrapped(
                sampler,
                first[axis] + (corner >> axis & 1) as i64,
                extent[axis],
            ) {
                Some(index) => place[axis] = index,
                None => return [0; 4],
            }
        }
        let index = (place[2] * extent[1] + place[1]) * extent[0] + place[0];
        let texel = read_texel(
            format,
            &image.bytes[index as usize * format.size()..],
            action.texel,
        );
        point.reference.map_or(texel, |depth| {
            [f64::from(depth < f64::from_bits(texel[0])).to_bits(); 4]
        })
    };
    match (gathers, action.texel) {
        (Some(component), _) => [2, 3, 1, 0].map(|corner| texel(corner)[component]),
        (None, Primitive::Float(float)) if is_linear => {
            let mut sums = [0.0; 4];
            for corner in 0..1 << axes {
                let share = |axis: usize| {
                    if corner >> axis & 1 == 1 {
                        shares[axis]
                    } else {
                        1.0 - shares[axis]
                    }
                };
                let weight: f64 = (0..axes).map(share).product();
                for (sum, value) in sums.iter_mut().zip(texel(corner)).filter(|_| weight > 0.0) {
                    *sum += weight * f64::from_bits(value);
                }
            }
            sums.map(|sum| {
                if sum.is_nan() {
                    f64::NAN
                } else {
                    float.round(sum)
                }
                .to_bits()
            })
        }
        _ => texel(0),
    }
}
