//! The compiler's one evaluator of integers and booleans. It works out specialisation constants, and folds for the
//! optimiser. The simulator has arithmetic of its own, so that each is a check of the other.
//!
//! An operation gives `None` if it is not one on integers, or if SPIR-V leaves its result undefined.

#[cfg(feature = "compiler")]
use rspirv::spirv::GlslStd450Op;

use super::instruction_set::{BinaryOp, UnaryOp};

/// An integer of 1 to 64 bits. A boolean is an integer of one bit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Integer {
    bits: u64,
    width: u32,
}

impl Integer {
    /// Drops the bits above `width`.
    pub fn new(bits: u64, width: u32) -> Self {
        let width = width.clamp(1, 64);
        Self {
            bits: bits & u64::MAX >> (64 - width),
            width,
        }
    }

    pub fn boolean(value: bool) -> Self {
        Self::new(value.into(), 1)
    }

    pub fn unsigned(self) -> u64 {
        self.bits
    }

    pub fn signed(self) -> i64 {
        let spare = 64 - self.width;
        (self.bits << spare) as i64 >> spare
    }

    fn with_bits(self, bits: u64) -> Self {
        Self::new(bits, self.width)
    }

    fn is_least(self) -> bool {
        self.bits == 1 << (self.width - 1)
    }

    /// `width` is that of the result.
    pub fn unary(self, op: UnaryOp, width: u32) -> Option<Self> {
        let bits = match op {
            UnaryOp::UConvert => self.bits,
            UnaryOp::Bitcast if width == self.width => self.bits,
            UnaryOp::SConvert => self.signed() as u64,
            UnaryOp::SNegate => self.bits.wrapping_neg(),
            UnaryOp::Not | UnaryOp::LogicalNot => !self.bits,
            UnaryOp::BitCount => self.bits.count_ones().into(),
            UnaryOp::BitReverse => self.bits.reverse_bits() >> (64 - self.width),
            _ => return None,
        };
        Some(Self::new(bits, width))
    }

    pub fn binary(self, op: BinaryOp, right: Self) -> Option<Self> {
        use BinaryOp::*;
        let shift = (right.bits < u64::from(self.width)).then_some(right.bits);
        let bits = match op {
            IAdd => self.bits.wrapping_add(right.bits),
            ISub => self.bits.wrapping_sub(right.bits),
            IMul => self.bits.wrapping_mul(right.bits),
            UDiv => self.bits.checked_div(right.bits)?,
            UMod => self.bits.checked_rem(right.bits)?,
            SDiv | SRem | SMod => self.signed_division(op, right)? as u64,
            ShiftLeftLogical => self.bits << shift?,
            ShiftRightLogical => self.bits >> shift?,
            ShiftRightArithmetic => (self.signed() >> shift?) as u64,
            BitwiseAnd | LogicalAnd => self.bits & right.bits,
            BitwiseOr | LogicalOr => self.bits | right.bits,
            BitwiseXor => self.bits ^ right.bits,
            _ => return self.compare(op, right).map(Self::boolean),
        };
        Some(self.with_bits(bits))
    }

    fn signed_division(self, op: BinaryOp, right: Self) -> Option<i64> {
        let divisor = right.signed();
        if divisor == 0 || (divisor == -1 && self.is_least()) {
            return None;
        }
        let remainder = self.signed().checked_rem(divisor)?;
        let has_other_sign = remainder != 0 && (remainder < 0) != (divisor < 0);
        Some(match op {
            BinaryOp::SDiv => self.signed() / divisor,
            BinaryOp::SMod if has_other_sign => remainder + divisor,
            _ => remainder,
        })
    }

    fn compare(self, op: BinaryOp, right: Self) -> Option<bool> {
        use BinaryOp::*;
        Some(match op {
            IEqual | LogicalEqual => self.bits == right.bits,
            INotEqual | LogicalNotEqual => self.bits != right.bits,
            ULessThan => self.bits < right.bits,
            ULessThanEqual => self.bits <= right.bits,
            UGreaterThan => self.bits > right.bits,
            UGreaterThanEqual => self.bits >= right.bits,
            SLessThan => self.signed() < right.signed(),
            SLessThanEqual => self.signed() <= right.signed(),
            SGreaterThan => self.signed() > right.signed(),
            SGreaterThanEqual => self.signed() >= right.signed(),
            _ => return None,
        })
    }

    /// Evaluates a function of GLSL.std.450.
    #[cfg(feature = "compiler")]
    pub fn call(function: GlslStd450Op, arguments: &[Self]) -> Option<Self> {
        use GlslStd450Op::*;
        let highest_bit = |bits: u64| bits.checked_ilog2().map_or(u64::MAX, u64::from);
        let bits = match (function, arguments) {
            (UMin, [a, b]) => a.bits.min(b.bits),
            (UMax, [a, b]) => a.bits.max(b.bits),
            (SMin, [a, b]) => a.signed().min(b.signed()) as u64,
            (SMax, [a, b]) => a.signed().max(b.signed()) as u64,
            (UClamp, [a, low, high]) if low.bits <= high.bits => a.bits.clamp(low.bits, high.bits),
            (SClamp, [a, low, high]) if low.signed() <= high.signed() => {
                a.signed().clamp(low.signed(), high.signed()) as u64
            }
            (SAbs, [a]) => a.signed().unsigned_abs(),
            (FindILsb, [a]) => highest_bit(a.bits & a.bits.wrapping_neg()),
            (FindUMsb, [a]) => highest_bit(a.bits),
            (FindSMsb, [a]) => highest_bit(a.signed().max(!a.signed()) as u64),
            _ => return None,
        };
        Some(arguments[0].with_bits(bits))
    }
}

#[cfg(all(test, feature = "compiler"))]
mod tests;
