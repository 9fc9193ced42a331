//! The type of one register's value, and its form in memory.

use super::float::Float;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    /// Of so many bits.
    Integer(u32),
    Float(Float),
}

/// The low `bits` bits, from 1 to 64.
#[inline]
pub fn mask(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}

#[inline]
pub fn signed(value: u64, bits: u32) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}

impl Primitive {
    pub const BOOL: Self = Self::Integer(1);
    pub const WORD: Self = Self::Integer(32);
    pub const ADDRESS: Self = Self::Integer(64);

    pub fn bits(self) -> u32 {
        match self {
            Self::Integer(bits) => bits,
            Self::Float(format) => format.bits(),
        }
    }

    /// In bytes. A boolean takes a word.
    #[inline]
    pub fn size(self) -> usize {
        match self.bits() {
            1 => 4,
            bits => bits as usize / 8,
        }
    }

    /// What a register holds for these bits of memory.
    #[inline]
    pub fn decode(self, stored: u64) -> u64 {
        match self {
            Self::BOOL => (stored != 0).into(),
            Self::Integer(bits) => stored & mask(bits),
            Self::Float(format) => format.decode(stored).to_bits(),
        }
    }

    #[inline]
    pub fn encode(self, value: u64) -> u64 {
        match self {
            Self::Integer(_) => value,
            Self::Float(format) => format.encode(f64::from_bits(value)),
        }
    }

    /// Whether `value` is a float that this type stores as an infinity or a NaN.
    pub fn is_non_finite(self, value: u64) -> bool {
        matches!(self, Self::Float(format) if !format.round(f64::from_bits(value)).is_finite())
    }
}
