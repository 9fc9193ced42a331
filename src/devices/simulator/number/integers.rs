//! Operations on integers and booleans.

use super::kernel::Kernel;
use super::primitive::{mask, signed};

/// Where SPIR-V gives two forms, the one that starts with `U` is unsigned and the one with `S` is signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntegerOp {
    Add,
    Sub,
    Mul,
    UMulHigh,
    SMulHigh,
    UAddSaturating,
    SAddSaturating,
    UDiv,
    SDiv,
    UMod,
    SRem,
    SMod,
    ShiftLeft,
    UShiftRight,
    SShiftRight,
    And,
    Or,
    Xor,
    UMin,
    UMax,
    SMin,
    SMax,
    Equal,
    NotEqual,
    ULess,
    ULessOrEqual,
    SLess,
    SLessOrEqual,
    BitCount,
    BitReverse,
    LowestBit,
    UHighestBit,
    SHighestBit,
    /// Of a value, an offset and a count.
    UExtract,
    SExtract,
    /// Moves the low bits of a value to a field, given as for `UExtract`.
    Deposit,
}

impl IntegerOp {
    pub fn divides(self) -> bool {
        use IntegerOp::*;
        matches!(self, UDiv | SDiv | UMod | SRem | SMod)
    }

    pub fn compares(self) -> bool {
        use IntegerOp::*;
        matches!(
            self,
            Equal | NotEqual | ULess | ULessOrEqual | SLess | SLessOrEqual
        )
    }

    pub fn shifts(self) -> bool {
        matches!(
            self,
            Self::ShiftLeft | Self::UShiftRight | Self::SShiftRight
        )
    }

    pub fn takes_field(self) -> bool {
        matches!(self, Self::UExtract | Self::SExtract | Self::Deposit)
    }

    #[inline]
    pub(super) fn run<K: Kernel>(self, bits: u32, kernel: K) -> K::Output {
        use IntegerOp::*;
        let (all, width) = (mask(bits), u64::from(bits));
        let s = move |value| signed(value, bits);
        let field = move |count: u64| {
            all.checked_shr((width - count.min(width)) as u32)
                .unwrap_or(0)
        };
        let past = move |offset: u64, count: u64| offset.saturating_add(count) > width;
        // Vulkan defines neither remainder for a negative operand.
        let odd_remainder = move |a, b| s(a) < 0 || s(b) <= 0;
        macro_rules! kernel {
            (|$a:pat_param, $b:pat_param| $result:expr) => {
                kernel!(|$a, $b, _| $result, false)
            };
            (|$a:pat_param, $b:pat_param, $c:pat_param| $result:expr, $unusual:expr) => {
                kernel.run(move |$a, $b, $c| ($result & all, $unusual))
            };
        }
        match self {
            Add => kernel!(|a, b| a.wrapping_add(b)),
            Sub => kernel!(|a, b| a.wrapping_sub(b)),
            Mul => kernel!(|a, b| a.wrapping_mul(b)),
            UMulHigh => kernel!(|a, b| ((u128::from(a) * u128::from(b)) >> bits) as u64),
            SMulHigh => kernel!(|a, b| ((i128::from(s(a)) * i128::from(s(b))) >> bits) as u64),
            UAddSaturating => kernel!(|a, b| a.saturating_add(b).min(all)),
            SAddSaturating => {
                let most = (all >> 1) as i64;
                kernel!(|a, b| s(a).saturating_add(s(b)).clamp(-most - 1, most) as u64)
            }
            UDiv => kernel!(|a, b, _| a.checked_div(b).unwrap_or(0), b == 0),
            UMod => kernel!(|a, b, _| a.checked_rem(b).unwrap_or(0), b == 0),
            SDiv => kernel!(
                |a, b, _| s(a).checked_div(s(b)).unwrap_or(0) as u64,
                b == 0 || (b == all && a == all / 2 + 1)
            ),
            SRem => kernel!(
                |a, b, _| s(a).checked_rem(s(b)).unwrap_or(0) as u64,
                odd_remainder(a, b)
            ),
            SMod => kernel!(|a, b, _| modulo(s(a), s(b)) as u64, odd_remainder(a, b)),
            ShiftLeft => kernel!(|a, b, _| (a << (b & (width - 1))), b >= width),
            UShiftRight => kernel!(|a, b, _| (a >> (b & (width - 1))), b >= width),
            SShiftRight => kernel!(|a, b, _| (s(a) >> (b & (width - 1))) as u64, b >= width),
            And => kernel!(|a, b| (a & b)),
            Or => kernel!(|a, b| (a | b)),
            Xor => kernel!(|a, b| (a ^ b)),
            UMin => kernel!(|a, b| a.min(b)),
            UMax => kernel!(|a, b| a.max(b)),
            SMin => kernel!(|a, b| s(a).min(s(b)) as u64),
            SMax => kernel!(|a, b| s(a).max(s(b)) as u64),
            Equal => kernel!(|a, b| u64::from(a == b)),
            NotEqual => kernel!(|a, b| u64::from(a != b)),
            ULess => kernel!(|a, b| u64::from(a < b)),
            ULessOrEqual => kernel!(|a, b| u64::from(a <= b)),
            SLess => kernel!(|a, b| u64::from(s(a) < s(b))),
            SLessOrEqual => kernel!(|a, b| u64::from(s(a) <= s(b))),
            BitCount => kernel!(|a, _| u64::from(a.count_ones())),
            BitReverse => kernel!(|a, _| (a.reverse_bits() >> (64 - bits))),
            LowestBit => kernel!(|a, _| highest_bit(a & a.wrapping_neg())),
            UHighestBit => kernel!(|a, _| highest_bit(a)),
            SHighestBit => kernel!(|a, _| highest_bit((s(a) ^ (s(a) >> 63)) as u64)),
            UExtract => kernel!(|a, b, c| (a >> (b % 64) & field(c)), past(b, c)),
            SExtract => kernel!(
                |a, b, c| (signed(a >> (b % 64), c.clamp(1, width) as u32) as u64
                    * u64::from(c > 0)),
                past(b, c)
            ),
            Deposit => kernel!(|a, b, c| ((a & field(c)) << (b % 64)), past(b, c)),
        }
    }
}

/// The remainder with the sign of the divisor.
fn modulo(a: i64, b: i64) -> i64 {
    match a.checked_rem(b).unwrap_or(0) {
        rest if rest != 0 && (rest < 0) != (b < 0) => rest + b,
        rest => rest,
    }
}

/// All ones for zero.
fn highest_bit(value: u64) -> u64 {
    value.checked_ilog2().map_or(u64::MAX, u64::from)
}

#[cfg(test)]
mod tests {
    use super::IntegerOp::*;

    #[test]
    fn results_wrap_at_their_width_and_undefined_ones_are_unusual() {
        assert_eq!(Add.run(8, [200, 100, 0]), (44, false));
        assert_eq!(SDiv.run(8, [0xf9, 2, 0]), (0xfd, false));
        assert_eq!(SMod.run(8, [0xf9, 3, 0]), (2, true));
        assert_eq!(SShiftRight.run(16, [0x8000, 15, 0]), (0xffff, false));
        assert_eq!(SExtract.run(32, [0xf0, 4, 4]), (0xffff_ffff, false));
        assert_eq!(UExtract.run(64, [7, 0, 0]), (0, false));
        assert_eq!(SHighestBit.run(32, [0xffff_fffe, 0, 0]), (0, false));
        assert!(UDiv.run(32, [1, 0, 0]).1 && ShiftLeft.run(32, [1, 32, 0]).1);
        assert!(SDiv.run(64, [1 << 63, u64::MAX, 0]).1 && Deposit.run(32, [1, 30, 3]).1);
    }
}
