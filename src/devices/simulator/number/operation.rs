//! Every operation from up to three scalars to one.

use super::float::Float;
use super::functions::FloatOp;
use super::integers::IntegerOp;
use super::kernel::Kernel;
use super::primitive::{mask, signed};

/// The ways in which two floats can stand to each other, as a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relation(pub u8);

impl Relation {
    pub const LESS: u8 = 1;
    pub const EQUAL: u8 = 2;
    pub const GREATER: u8 = 4;
    pub const UNORDERED: u8 = 8;

    #[inline]
    fn holds(self, a: f64, b: f64) -> bool {
        let found = match () {
            () if a < b => Self::LESS,
            () if a == b => Self::EQUAL,
            () if a > b => Self::GREATER,
            () => Self::UNORDERED,
        };
        self.0 & found != 0
    }
}

/// A function that has a lower and an upper bound among its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bounded {
    Clamp,
    SmoothStep,
    IntegerClamp { bits: u32, is_signed: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// Of a value and two bounds. It gives the value, and is unusual if the bounds are in the wrong order.
    Bounds(Bounded),

    /// On operands of so many bits.
    Integer(IntegerOp, u32),
    /// Rounded to this format.
    Float(FloatOp, Float),
    /// These two change only a float's sign, and keep a NaN's payload.
    Negate,
    Absolute,
    Compare(Relation),
    /// Of a condition and two values.
    Select,
    Resize {
        from: u32,
        to: u32,
        is_signed: bool,
    },
    ToFloat {
        from: u32,
        to: Float,
        is_signed: bool,
    },
    ToInteger {
        to: u32,
        is_signed: bool,
    },
    /// Between a float and its bits.
    Decode(Float),
    Encode(Float),
}

/// From here on a single float has no fraction, so a device's rounding shows in the integer.
const EXACT_IN_A_SINGLE: f64 = (1 << 24) as f64;

/// Whether an integer of so many bits can hold the float without its fraction.
#[inline]
pub fn fits_integer(value: f64, bits: u32, is_signed: bool) -> bool {
    let end = (mask(bits) >> u32::from(is_signed)) as f64 + 1.0;
    value < end && libm::trunc(value) >= if is_signed { -end } else { 0.0 }
}

impl Operation {
    #[inline]
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        let float = f64::from_bits;
        match self {
            Self::Integer(op, bits) => op.run(bits, kernel),
            Self::Float(op, format) => op.run(format, kernel),
            Self::Bounds(function) => kernel.run(move |a, low, high| {
                (
                    a,
                    match function {
                        Bounded::Clamp => float(low) > float(high),
                        Bounded::SmoothStep => float(low) >= float(high),
                        Bounded::IntegerClamp {
                            bits,
                            is_signed: true,
                        } => signed(low, bits) > signed(high, bits),
                        Bounded::IntegerClamp { .. } => low > high,
                    },
                )
            }),
            Self::Negate => kernel.run(|a, _, _| (a ^ 1 << 63, false)),
            Self::Absolute => kernel.run(|a, _, _| (a & mask(63), false)),
            Self::Compare(relation) => {
                kernel.run(move |a, b, _| (relation.holds(float(a), float(b)).into(), false))
            }
            Self::Select => kernel.run(|a, b, c| (if a != 0 { b } else { c }, false)),
            Self::Resize {
                from,
                to,
                is_signed,
            } => {
                let from = if is_signed { from } else { 64 };
                kernel.run(move |a, _, _| (signed(a, from) as u64 & mask(to), false))
            }
            Self::ToFloat {
                from,
                to,
                is_signed,
            } => kernel.run(move |a, _, _| {
                let exact = if is_signed {
                    signed(a, from) as f64
                } else {
                    a as f64
                };
                let rounded = to.round(exact);
                (rounded.to_bits(), !rounded.is_finite())
            }),
            Self::ToInteger { to, is_signed } => {
                let most = mask(to) >> u32::from(is_signed);
                let least = if is_signed { -(most as i64) - 1 } else { 0 };
                kernel.run(move |a, _, _| {
                    let value = float(a);
                    let whole = if value < 0.0 {
                        (value as i64).max(least) as u64
                    } else {
                        (value as u64).min(most)
                    };
                    (
                        whole & mask(to),
                        !fits_integer(value, to, is_signed) || value.abs() >= EXACT_IN_A_SINGLE,
                    )
                })
            }
            Self::Decode(format) => kernel.run(move |a, _, _| {
                let value = format.decode(a);
                (value.to_bits(), value.is_nan())
            }),
            Self::Encode(format) => kernel.run(move |a, _, _| (format.encode(float(a)), false)),
        }
    }

    /// The result, and whether it is unusual.
    pub fn apply(self, operands: [u64; 3]) -> (u64, bool) {
        self.run(operands)
    }

    /// Whether one operand alone can decide the result.
    pub fn can_be_decided(self) -> bool {
        matches!(
            self,
            Self::Integer(
                IntegerOp::And | IntegerOp::Mul | IntegerOp::UMin | IntegerOp::Or,
                _
            )
        )
    }

    /// Whether the result is this, whatever the other operand is.
    pub fn is_decided_by(self, operand: u64) -> bool {
        match self {
            Self::Integer(IntegerOp::And | IntegerOp::Mul | IntegerOp::UMin, _) => operand == 0,
            Self::Integer(IntegerOp::Or, bits) => operand == mask(bits),
            _ => false,
        }
    }

    pub fn gives_float(self) -> bool {
        matches!(
            self,
            Self::Float(..)
                | Self::Bounds(Bounded::Clamp | Bounded::SmoothStep)
                | Self::Negate
                | Self::Absolute
                | Self::ToFloat { .. }
        )
    }
}
