//! Float formats: rounding to one, and the bits that stand for a value in it.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Float {
    E2M1,
    E2M3,
    E3M2,
    E4M3,
    E5M2,
    Bfloat,
    Half,
    Single,
    Double,
}

/// Another way to round than to the nearest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    TowardsZero,
    Up,
    Down,
}

/// A format that is narrower than `f64`, by the widths of its fields.
#[derive(Clone, Copy)]
pub struct Minifloat {
    pub exponent: u32,
    pub fraction: u32,
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

fn exponent_of(value: f64) -> i32 {
    (value.to_bits() >> 52 & 0x7ff) as i32 - 1023
}

impl Minifloat {
    fn bias(self) -> i32 {
        (1 << (self.exponent - 1)) - 1
    }

    /// Whether all its bit patterns are numbers.
    fn is_all_finite(self) -> bool {
        self.exponent < 4
    }

    /// The one format here with a NaN and no infinity: its top exponent holds numbers, and one NaN.
    fn is_e4m3(self) -> bool {
        self.exponent == 4
    }

    #[inline(always)]
    pub fn round(self, value: f64) -> f64 {
        let exponent = exponent_of(value).clamp(1 - self.bias(), 200);
        // Adding this pushes the unwanted bits off the end, where the host rounds them to even.
        let shifter = 1.5 * power_of_two(exponent - self.fraction as i32 + 52);
        let rounded = (value + shifter) - shifter;
        match rounded.abs() {
            size if self.is_all_finite() => size
                .min(self.decode((1 << (self.exponent + self.fraction)) - 1))
                .copysign(value),
            size if self.is_e4m3() && size > 448.0 => f64::NAN,
            size if !self.is_e4m3() && size >= power_of_two(self.bias() + 1) => {
                f64::INFINITY.copysign(value)
            }
            _ => rounded.copysign(value),
        }
    }

    #[inline]
    pub fn decode(self, bits: u64) -> f64 {
        let (top, unit) = ((1 << self.exponent) - 1, 1 << self.fraction);
        let (exponent, fraction) = (bits >> self.fraction & top, bits % unit);
        let sign = (bits >> (self.exponent + self.fraction) & 1) << 63;
        if exponent == top && !self.is_all_finite() && (!self.is_e4m3() || fraction == unit - 1) {
            // A NaN keeps its payload, since shaders carry integers in floats.
            return f64::from_bits(sign | 0x7ff << 52 | fraction << (52 - self.fraction));
        }
        let significand = fraction + if exponent == 0 { 0 } else { unit };
        let scale = power_of_two(exponent.max(1) as i32 - self.bias() - self.fraction as i32);
        f64::from_bits(sign | (significand as f64 * scale).to_bits())
    }

    #[inline(always)]
    pub fn encode(self, value: f64) -> u64 {
        let (top, unit) = ((1 << self.exponent) - 1, 1u64 << self.fraction);
        let sign = (value.to_bits() >> 63) << (self.exponent + self.fraction);
        let payload = (value.to_bits() >> (52 - self.fraction)) % unit;
        let size = self.round(value).abs();
        let rest = if size.is_nan() && self.is_e4m3() {
            top * unit + unit - 1
        } else if size.is_nan() {
            top * unit + if payload == 0 { unit / 2 } else { payload }
        } else if size.is_infinite() {
            top * unit
        } else {
            let exponent = exponent_of(size).max(1 - self.bias());
            let significand = (size * power_of_two(self.fraction as i32 - exponent)) as u64;
            (exponent + self.bias() - 1) as u64 * unit + significand
        };
        sign | rest
    }
}

impl Float {
    #[inline]
    fn fields(self) -> Minifloat {
        let (exponent, fraction) = match self {
            Self::E2M1 => (2, 1),
            Self::E2M3 => (2, 3),
            Self::E3M2 => (3, 2),
            Self::E4M3 => (4, 3),
            Self::E5M2 => (5, 2),
            Self::Bfloat => (8, 7),
            Self::Half => (5, 10),
            Self::Single => (8, 23),
            Self::Double => (11, 52),
        };
        Minifloat { exponent, fraction }
    }

    pub fn bits(self) -> u32 {
        1 + self.fields().exponent + self.fields().fraction
    }

    #[inline(always)]
    pub fn round(self, value: f64) -> f64 {
        match self {
            Self::Double => value,
            Self::Single => (value as f32).into(),
            _ => self.fields().round(value),
        }
    }

    pub fn largest(self) -> f64 {
        let Minifloat { exponent, fraction } = self.fields();
        let infinity = ((1u64 << exponent) - 1) << fraction;
        self.decode(match self {
            Self::E4M3 => 0x7e,
            _ if self.fields().is_all_finite() => (1 << (exponent + fraction)) - 1,
            _ => infinity - 1,
        })
    }

    pub fn round_towards(self, value: f64, direction: Direction) -> f64 {
        let nearest = self.round(value);
        if !value.is_finite() || nearest == value {
            return nearest;
        }
        let grows = direction
            == if value > 0.0 {
                Direction::Up
            } else {
                Direction::Down
            };
        let size = match nearest.abs() {
            _ if !grows && value.abs() > self.largest() => self.largest(),
            size if grows && size < value.abs() => self.decode(self.encode(size) + 1),
            size if !grows && size > value.abs() => self.decode(self.encode(size) - 1),
            size => size,
        };
        size.copysign(value)
    }

    #[inline]
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::Double => f64::from_bits(bits),
            Self::Single if !f32::from_bits(bits as u32).is_nan() => {
                f32::from_bits(bits as u32).into()
            }
            _ => self.fields().decode(bits),
        }
    }

    #[inline]
    pub fn encode(self, value: f64) -> u64 {
        match self {
            Self::Double => value.to_bits(),
            Self::Single if !value.is_nan() => (value as f32).to_bits().into(),
            Self::Half => Self::Half.fields().encode(value),
            _ => self.fields().encode(value),
        }
    }
}

#[cfg(test)]
mod tests {
    use half::{bf16, f16};

    use super::*;

    #[test]
    fn every_bit_pattern_comes_back_as_it_was() {
        for format in [Float::E4M3, Float::E5M2, Float::Bfloat, Float::Half] {
            for bits in 0..1 << format.bits() {
                assert_eq!(format.encode(format.decode(bits)), bits, "{format:?}");
            }
        }
        let signalling = 0x7f80_0001;
        assert_eq!(
            Float::Single.encode(Float::Single.decode(signalling)),
            signalling
        );
        assert_eq!(Float::E4M3.decode(0x7e), 448.0);
    }

    #[test]
    fn a_direction_chooses_between_the_two_neighbours() {
        let all = |value| {
            [Direction::TowardsZero, Direction::Up, Direction::Down]
                .map(|direction| Float::Half.round_towards(value, direction))
        };
        assert_eq!(all(2049.5), [2048.0, 2050.0, 2048.0]);
        assert_eq!(all(-2048.5), [-2048.0, -2048.0, -2050.0]);
        assert_eq!(all(1e9), [65504.0, f64::INFINITY, 65504.0]);
        assert_eq!(all(1e-12), [0.0, 2f64.powi(-24), 0.0]);
        assert_eq!(
            [Float::E4M3.largest(), Float::E5M2.largest()],
            [448.0, 57344.0]
        );
    }

    #[test]
    fn rounding_agrees_with_another_implementation() {
        let mut random = fastrand::Rng::with_seed(1);
        let drawn = (0..200_000).map(|_| f32::from_bits(random.u32(..) & !0x3ff));
        for value in drawn.chain([65519.9, 65520.0, 2049.0, 2051.0, 2.98e-8]) {
            if !value.is_nan() {
                let ours = [Float::Half, Float::Bfloat].map(|format| format.encode(value.into()));
                let theirs = [
                    f16::from_f32(value).to_bits(),
                    bf16::from_f32(value).to_bits(),
                ];
                assert_eq!(ours, theirs.map(u64::from), "{value}");
            }
        }
    }
}
