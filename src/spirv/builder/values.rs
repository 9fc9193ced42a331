//! Values, and the Rust numbers that may stand for one.

use half::f16;

use super::refusal::{Checked, Refusal};
use super::types::{Kind, Type};
use crate::spirv::binary::Id;

/// A constant, or the result of an operation. It belongs to the builder that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    pub(super) builder: u64,
    pub(super) id: Id,
    pub(super) ty: Type,
}

impl Value {
    pub fn ty(self) -> Type {
        self.ty
    }
}

/// A [`Value`], or a Rust number or `bool`, which becomes a constant of the type that its place asks for.
#[derive(Clone, Copy, Debug)]
pub struct Operand(pub(super) Given);

#[derive(Clone, Copy, Debug)]
pub(super) enum Given {
    Value(Value),
    Bool(bool),
    Integer(i128),
    Float(f64),
}

macro_rules! operand_from {
    ($variant:ident as $held:ty: $($source:ty)*) => {$(
        impl From<$source> for Operand {
            fn from(given: $source) -> Self {
                Self(Given::$variant(<$held>::from(given)))
            }
        }
    )*};
}
operand_from!(Value as Value: Value);
operand_from!(Bool as bool: bool);
operand_from!(Integer as i128: i8 i16 i32 i64 u8 u16 u32 u64);
operand_from!(Float as f64: f32 f64);

impl Operand {
    /// `None` for a literal.
    pub(super) fn ty(self) -> Option<Type> {
        match self.0 {
            Given::Value(value) => Some(value.ty),
            _ => None,
        }
    }

    /// A literal's bits as the scalar of `ty`; a negative integer is sign-extended. A float is rounded to
    /// the nearest; anything else must fit exactly.
    pub(super) fn bits_as(self, ty: Type) -> Checked<u64> {
        let rounded = |number: f64| match ty.bits {
            16 => (
                f16::from_f64(number).to_bits().into(),
                f16::from_f64(number).to_f64(),
            ),
            32 => ((number as f32).to_bits().into(), f64::from(number as f32)),
            _ => (number.to_bits(), number),
        };
        let (text, bits) = match (self.0, ty.kind) {
            (Given::Value(_), _) => return Err(Refusal::NotALiteral),
            (Given::Bool(truth), kind) => (
                truth.to_string(),
                (kind == Kind::Bool).then_some(truth.into()),
            ),
            (Given::Integer(number), kind) => {
                let bits = match kind {
                    Kind::Bool => None,
                    Kind::Signed => {
                        matches!(number >> (ty.bits - 1), 0 | -1).then_some(number as u64)
                    }
                    Kind::Unsigned => (number >> ty.bits == 0).then_some(number as u64),
                    Kind::Float => {
                        let (bits, kept) = rounded(number as f64);
                        (kept as i128 == number).then_some(bits)
                    }
                };
                (number.to_string(), bits)
            }
            (Given::Float(number), kind) => {
                let (bits, kept) = rounded(number);
                let fits = kind == Kind::Float && kept.is_finite() == number.is_finite();
                (format!("{number:?}"), fits.then_some(bits))
            }
        };
        bits.ok_or(Refusal::LiteralOutOfType(text, ty.scalar()))
    }
}
