//! Operations that give a float. Each is worked out in `f64`, by `libm` and not by the host, and then rounded.

use super::float::{Direction, Float};
use super::kernel::Kernel;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatOp {
    /// Only rounds.
    Convert,
    ConvertDirected(Direction),
    /// Rounds what is too large to the largest number.
    ConvertSaturated,
    Add,
    Sub,
    Mul,
    Div,
    Fma,
    Min,
    Max,
    Rem,
    Mod,
    Round,
    RoundEven,
    Trunc,
    Floor,
    Ceil,
    Sign,
    Sqrt,
    InverseSqrt,
    Pow,
    Exp,
    Exp2,
    Log,
    Log2,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    /// The second operand is the exponent, as a float.
    Ldexp,
    /// The two parts that `frexp` gives, both as floats.
    Significand,
    Exponent,
}

/// Hosts differ in the NaN that an operation makes.
#[inline]
fn settled(value: f64) -> (u64, bool) {
    let value = if value.is_nan() { f64::NAN } else { value };
    (value.to_bits(), !value.is_finite())
}

/// The common operations get a loop of their own for each common format.
#[inline]
fn quick<K: Kernel>(format: Float, kernel: K, exact: impl Fn(f64, f64, f64) -> f64) -> K::Output {
    let exact = move |a, b, c| exact(f64::from_bits(a), f64::from_bits(b), f64::from_bits(c));
    match format {
        Float::Single => kernel.run(move |a, b, c| settled(Float::Single.round(exact(a, b, c)))),
        Float::Half => kernel.run(move |a, b, c| settled(Float::Half.round(exact(a, b, c)))),
        _ => kernel.run(move |a, b, c| settled(format.round(exact(a, b, c)))),
    }
}

impl FloatOp {
    #[inline]
    pub(super) fn run<K: Kernel>(self, format: Float, kernel: K) -> K::Output {
        match self {
            Self::Convert => quick(format, kernel, |a, _, _| a),
            Self::ConvertDirected(direction) => kernel
                .run(move |a, _, _| settled(format.round_towards(f64::from_bits(a), direction))),
            Self::ConvertSaturated => quick(format, kernel, move |a, _, _| {
                a.clamp(-format.largest(), format.largest())
            }),
            Self::Add => quick(format, kernel, |a, b, _| a + b),
            Self::Sub => quick(format, kernel, |a, b, _| a - b),
            Self::Mul => quick(format, kernel, |a, b, _| a * b),
            // The product of two narrower floats is exact in an `f64`.
            Self::Fma if format != Float::Double => quick(format, kernel, |a, b, c| a * b + c),
            _ => kernel.run(move |a, b, c| {
                let [a, b, c] = [a, b, c].map(f64::from_bits);
                let (result, is_non_finite) = settled(format.round(self.exact(a, b, c)));
                (
                    result,
                    is_non_finite || self.is_left_to_device(format, a, b),
                )
            }),
        }
    }

    /// Whether GLSL leaves the result open, though it is finite here.
    pub fn is_left_to_device(self, format: Float, a: f64, b: f64) -> bool {
        match self {
            // A device may multiply by the reciprocal, and may work out `tanh` from exponentials.
            Self::Div => b.abs() < 1.0 / 16384.0 && !format.round(1.0 / b).is_finite(),
            Self::Tanh => a.abs() > 11.0 && !format.round(libm::exp(a.abs())).is_finite(),
            Self::Round => (a - libm::trunc(a)).abs() == 0.5,
            Self::Pow => a < 0.0 || (a == 0.0 && b <= 0.0),
            Self::Atan2 => a == 0.0 && b == 0.0,
            Self::Min | Self::Max => a.is_nan() || b.is_nan(),
            _ => false,
        }
    }

    #[inline]
    fn exact(self, a: f64, b: f64, c: f64) -> f64 {
        use FloatOp::*;
        match self {
            Convert | ConvertDirected(_) | ConvertSaturated => a,
            Add => a + b,
            Sub => a - b,
            Mul => a * b,
            Div => a / b,
            Fma => libm::fma(a, b, c),
            Min if b < a || a.is_nan() => b,
            Max if b > a || a.is_nan() => b,
            Min | Max => a,
            Rem => libm::fmod(a, b),
            Mod => a - b * libm::floor(a / b),
            Round | RoundEven => libm::rint(a),
            Trunc => libm::trunc(a),
            Floor => libm::floor(a),
            Ceil => libm::ceil(a),
            Sign => f64::from(i8::from(a > 0.0) - i8::from(a < 0.0)),
            Sqrt => a.sqrt(),
            InverseSqrt => 1.0 / a.sqrt(),
            Pow => libm::pow(a, b),
            Exp => libm::exp(a),
            Exp2 => libm::exp2(a),
            Log => libm::log(a),
            Log2 => libm::log2(a),
            Sin => libm::sin(a),
            Cos => libm::cos(a),
            Tan => libm::tan(a),
            Asin => libm::asin(a),
            Acos => libm::acos(a),
            Atan => libm::atan(a),
            Atan2 => libm::atan2(a, b),
            Sinh => libm::sinh(a),
            Cosh => libm::cosh(a),
            Tanh => libm::tanh(a),
            Asinh => libm::asinh(a),
            Acosh => libm::acosh(a),
            Atanh => libm::atanh(a),
            Ldexp => libm::ldexp(a, b.clamp(-4096.0, 4096.0) as i32),
            Significand => libm::frexp(a).0,
            Exponent => libm::frexp(a).1.into(),
        }
    }
}
