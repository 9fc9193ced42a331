//! Converts between numbers and the bytes of one scalar.

use std::fmt;
use std::ops::RangeInclusive;

use half::{bf16, f16};
use serde::{Deserialize, Serialize};

use crate::manifest::ElementType;

/// A value of any scalar type, held exactly.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Number {
    Int(i128),
    Float(f64),
}

impl Number {
    pub fn float(self) -> f64 {
        match self {
            Self::Int(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    /// The value, if it is a whole number.
    pub fn whole(self) -> Option<i128> {
        match self {
            Self::Int(value) => Some(value),
            Self::Float(value) => (value.fract() == 0.0).then_some(value as i128),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(value) if f64::from(value as f32) == value => {
                write!(f, "{:?}", value as f32)
            }
            Self::Float(value) => write!(f, "{value:?}"),
        }
    }
}

/// How one number is stored. Each width is in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Scalar {
    Bool,
    Int(u8),
    Uint(u8),
    Float(u8),
    Bfloat,
    Unorm(u8),
    Snorm(u8),
}

impl Scalar {
    /// Types that have no arithmetic here, such as 8-bit floats, are taken as their bits.
    pub fn of(element: ElementType) -> Self {
        use ElementType::*;
        let size = element.size().max(1) as u8;
        match element {
            Bool => Self::Bool,
            Int8 | Int16 | Int32 | Int64 => Self::Int(size),
            Float16 | Float32 | Float64 => Self::Float(size),
            Bfloat16 => Self::Bfloat,
            _ => Self::Uint(size),
        }
    }

    pub fn size(self) -> usize {
        match self {
            Self::Bool => 4,
            Self::Bfloat => 2,
            Self::Int(size)
            | Self::Uint(size)
            | Self::Float(size)
            | Self::Unorm(size)
            | Self::Snorm(size) => size.into(),
        }
    }

    /// The values of an integer type; `None` for the other types.
    pub fn range(self) -> Option<RangeInclusive<i128>> {
        match self {
            Self::Bool => Some(0..=1),
            Self::Int(size) => Some(-(1 << (size * 8 - 1))..=(1 << (size * 8 - 1)) - 1),
            Self::Uint(size) => Some(0..=(1 << (size * 8)) - 1),
            _ => None,
        }
    }

    /// The stored integer that stands for 1.0 in a normalised type.
    fn unit(self) -> f64 {
        ((1u128 << (self.size() * 8 - usize::from(matches!(self, Self::Snorm(_))))) - 1) as f64
    }

    /// Converts as a shader does: floats round, and integers truncate and wrap.
    fn bits(self, value: Number) -> u64 {
        let float = value.float();
        match (self, value) {
            (Self::Bool, _) => u64::from(float != 0.0),
            (Self::Int(_) | Self::Uint(_), Number::Int(whole)) => whole as u64,
            (Self::Int(_) | Self::Uint(_), _) => float as i128 as u64,
            (Self::Float(2), _) => f16::from_f64(float).to_bits().into(),
            (Self::Float(4), _) => (float as f32).to_bits().into(),
            (Self::Float(_), _) => float.to_bits(),
            (Self::Bfloat, _) => bf16::from_f64(float).to_bits().into(),
            (Self::Unorm(_), _) => (float.clamp(0.0, 1.0) * self.unit()).round() as u64,
            (Self::Snorm(_), _) => (float.clamp(-1.0, 1.0) * self.unit()).round() as i64 as u64,
        }
    }

    pub fn write(self, value: Number, bytes: &mut [u8]) {
        bytes[..self.size()].copy_from_slice(&self.bits(value).to_le_bytes()[..self.size()]);
    }

    pub fn read(self, bytes: &[u8]) -> Number {
        let mut word = [0; 8];
        word[..self.size()].copy_from_slice(&bytes[..self.size()]);
        let (bits, spare) = (u64::from_le_bytes(word), 64 - 8 * self.size());
        let signed = (bits << spare) as i64 >> spare;
        match self {
            Self::Bool | Self::Uint(_) => Number::Int(bits.into()),
            Self::Int(_) => Number::Int(signed.into()),
            Self::Float(2) => Number::Float(f16::from_bits(bits as u16).to_f64()),
            Self::Float(4) => Number::Float(f32::from_bits(bits as u32).into()),
            Self::Float(_) => Number::Float(f64::from_bits(bits)),
            Self::Bfloat => Number::Float(bf16::from_bits(bits as u16).to_f64()),
            Self::Unorm(_) => Number::Float(bits as f64 / self.unit()),
            Self::Snorm(_) => Number::Float((signed as f64 / self.unit()).max(-1.0)),
        }
    }

    /// What `value` becomes when it is stored.
    pub fn stored(self, value: Number) -> Number {
        self.read(&self.bits(value).to_le_bytes())
    }

    /// How many values of this type lie between two finite ones, counting one end.
    pub fn steps(self, a: Number, b: Number) -> f64 {
        let sign = 1u64 << (self.size() * 8 - 1);
        let rank = |value: Number| match (self, self.bits(value)) {
            (Self::Float(_) | Self::Bfloat, bits) if bits & sign != 0 => -i128::from(bits ^ sign),
            (Self::Int(_) | Self::Snorm(_), bits) => (bits as i64).into(),
            (_, bits) => bits.into(),
        };
        rank(a).abs_diff(rank(b)) as f64
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let family = match self {
            Self::Bool => return f.write_str("bool"),
            Self::Int(_) => "int",
            Self::Uint(_) => "uint",
            Self::Float(_) => "float",
            Self::Bfloat => "bfloat",
            Self::Unorm(_) => "unorm",
            Self::Snorm(_) => "snorm",
        };
        write!(f, "{family}{}", self.size() * 8)
    }
}

#[cfg(test)]
mod tests {
    use super::Number::{Float, Int};
    use super::*;

    #[test]
    fn values_are_stored_as_a_shader_would_store_them() {
        assert_eq!(Scalar::Int(1).stored(Int(200)), Int(-56));
        assert_eq!(Scalar::Int(4).stored(Float(-2.9)), Int(-2));
        assert_eq!(
            Scalar::Uint(8).stored(Int(u64::MAX.into())),
            Int(u64::MAX.into())
        );
        assert_eq!(Scalar::Float(2).stored(Int(2049)), Float(2048.0));
        assert_eq!(Scalar::Unorm(1).stored(Float(0.2)), Float(0.2));
        assert_eq!(Scalar::Snorm(1).stored(Float(-3.0)), Float(-1.0));
    }

    #[test]
    fn steps_are_counted_in_the_stored_type_and_across_zero() {
        assert_eq!(Scalar::Float(2).steps(Float(2048.0), Float(2052.0)), 2.0);
        assert_eq!(Scalar::Float(4).steps(Float(-0.0), Float(0.0)), 0.0);
        assert_eq!(Scalar::Float(2).steps(Float(-6e-8), Float(6e-8)), 2.0);
    }
}
