//! Works out operations on constant floats, where every device must give the same bits.
//!
//! That is so if the result is exact, and if it and the operands are normal or zero. Then no rounding mode, float
//! control or fusing of operations could give another.

use half::f16;

use crate::spirv::ir::{BinaryOp, Integer, UnaryOp};
use crate::spirv::optimiser::ssa::Number;

/// Gives the value of a float that is normal or zero.
fn ordinary(bits: u64, width: u32) -> Option<f64> {
    let (value, is_normal) = match width {
        16 => Some(f16::from_bits(bits as u16)).map(|it| (it.to_f64(), it.is_normal()))?,
        32 => Some(f32::from_bits(bits as u32)).map(|it| (it.into(), it.is_normal()))?,
        64 => Some(f64::from_bits(bits)).map(|it| (it, it.is_normal()))?,
        _ => return None,
    };
    (is_normal || value == 0.0).then_some(value)
}

/// Gives the bits of a value that a float of this width holds exactly.
fn exactly(value: f64, width: u32) -> Option<u64> {
    let bits = match width {
        16 => f16::from_f64(value).to_bits().into(),
        32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    };
    (ordinary(bits, width)? == value).then_some(bits)
}

/// Evaluates an operation that takes a float or gives one.
pub fn unary(op: UnaryOp, operand: Integer, from: Number, to: Number) -> Option<u64> {
    /// An `f64` holds each integer up to this one.
    const LARGEST_EXACT: u64 = 1 << 53;
    let float = || ordinary(operand.unsigned(), from.width());
    let width = to.width();
    match op {
        // Not every device keeps the bits of a NaN or of a subnormal.
        UnaryOp::Bitcast if from.width() == width => float().map(|_| operand.unsigned()),
        UnaryOp::FNegate => exactly(-float()?, width),
        UnaryOp::FConvert => exactly(float()?, width),
        UnaryOp::ConvertUToF if operand.unsigned() <= LARGEST_EXACT => {
            exactly(operand.unsigned() as f64, width)
        }
        UnaryOp::ConvertSToF if operand.signed().unsigned_abs() <= LARGEST_EXACT => {
            exactly(operand.signed() as f64, width)
        }
        UnaryOp::ConvertFToU | UnaryOp::ConvertFToS => {
            let whole = float()? as i128;
            let range = match op {
                UnaryOp::ConvertFToU => 0..1 << width,
                _ => -(1 << (width - 1))..1 << (width - 1),
            };
            range.contains(&whole).then_some(whole as u64)
        }
        _ => None,
    }
}

/// Evaluates an operation on two floats of one width.
pub fn binary(op: BinaryOp, left: Integer, right: Integer, width: u32) -> Option<u64> {
    use BinaryOp::*;
    let a = ordinary(left.unsigned(), width)?;
    let b = ordinary(right.unsigned(), width)?;
    let holds = match op {
        FOrdEqual | FUnordEqual => a == b,
        FOrdNotEqual | FUnordNotEqual => a != b,
        FOrdLessThan | FUnordLessThan => a < b,
        FOrdLessThanEqual | FUnordLessThanEqual => a <= b,
        FOrdGreaterThan | FUnordGreaterThan => a > b,
        FOrdGreaterThanEqual | FUnordGreaterThanEqual => a >= b,
        _ => return arithmetic(op, a, b, width),
    };
    Some(holds.into())
}

/// An `f64` holds the product of two narrower floats exactly, so those are the only ones that are worked out.
fn arithmetic(op: BinaryOp, a: f64, b: f64, width: u32) -> Option<u64> {
    // A sum is exact if taking either term away gives the other.
    let sum = |b: f64| Some(a + b).filter(|sum| sum - a == b && sum - b == a);
    let result = match op {
        _ if width > 32 => return None,
        BinaryOp::FAdd => sum(b)?,
        BinaryOp::FSub => sum(-b)?,
        BinaryOp::FMul | BinaryOp::VectorTimesScalar => a * b,
        BinaryOp::FDiv => Some(a / b).filter(|quotient| quotient * b == a)?,
        _ => return None,
    };
    exactly(result, width)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_singles(op: BinaryOp, a: f32, b: f32) -> Option<u64> {
        let [a, b] = [a, b].map(|it| Integer::new(it.to_bits().into(), 32));
        binary(op, a, b, 32)
    }

    #[test]
    fn only_an_exact_result_that_is_normal_or_zero_is_given() {
        use BinaryOp::*;
        for (op, a, b, expected) in [
            (FAdd, 0.5, 0.25, Some(0.75f32)),
            (FAdd, 1.0, -1.0, Some(0.0)),
            (FSub, -0.0, 0.0, Some(-0.0)),
            (FMul, -3.0, 0.0, Some(-0.0)),
            (FDiv, 3.0, 4.0, Some(0.75)),
            (FAdd, 1.0, 1e-9, None),
            (FAdd, 1.0, 1e-30, None),
            (FAdd, 3e38, 3e38, None),
            (FAdd, 2e-38, -1.5e-38, None),
            (FMul, 1e-40, 1.0, None),
            (FMul, f32::INFINITY, 0.0, None),
            (FDiv, 1.0, 3.0, None),
            (FDiv, 1.0, 0.0, None),
            (FDiv, 0.0, 0.0, None),
        ] {
            let expected = expected.map(|it| it.to_bits().into());
            assert_eq!(of_singles(op, a, b), expected, "{op:?} {a} {b}");
        }
    }

    #[test]
    fn a_conversion_is_given_only_if_the_value_fits() {
        let single = Number::Float { width: 32 };
        let byte = Number::Integer {
            width: 8,
            is_signed: true,
        };
        let convert =
            |op, value: f32, to| unary(op, Integer::new(value.to_bits().into(), 32), single, to);
        assert_eq!(
            convert(UnaryOp::ConvertFToS, -128.5, byte),
            Some(-128i64 as u64)
        );
        assert_eq!(convert(UnaryOp::ConvertFToS, 128.0, byte), None);
        assert_eq!(convert(UnaryOp::ConvertFToU, -1.0, byte), None);
        let half = Number::Float { width: 16 };
        assert_eq!(convert(UnaryOp::FConvert, 1.5, half), Some(0x3e00));
        assert_eq!(convert(UnaryOp::FConvert, 0.1, half), None);
        assert_eq!(convert(UnaryOp::FConvert, 65536.0, half), None);
    }
}
