//! Types, values, and the Rust numbers that may stand for a value.

use std::fmt;

use half::f16;

use super::Checked;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Bool,
    Signed,
    Unsigned,
    Float,
}

/// Which operand of `A * B + C` a cooperative matrix is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MatrixRole {
    A,
    B,
    Accumulator,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    /// One lane is a scalar.
    Lanes(u32),
    Matrix {
        role: MatrixRole,
        rows: u32,
        columns: u32,
    },
}

/// A scalar, a vector or a cooperative matrix. Prints as `f16`, `f16x4` or `f16[A 16x16]`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type {
    pub(super) kind: Kind,
    pub(super) bits: u32,
    pub(super) shape: Shape,
}

impl Type {
    pub const BOOL: Self = Self::of(Kind::Bool, 1);
    pub const I8: Self = Self::of(Kind::Signed, 8);
    pub const I16: Self = Self::of(Kind::Signed, 16);
    pub const I32: Self = Self::of(Kind::Signed, 32);
    pub const I64: Self = Self::of(Kind::Signed, 64);
    pub const U8: Self = Self::of(Kind::Unsigned, 8);
    pub const U16: Self = Self::of(Kind::Unsigned, 16);
    pub const U32: Self = Self::of(Kind::Unsigned, 32);
    pub const U64: Self = Self::of(Kind::Unsigned, 64);
    pub const F16: Self = Self::of(Kind::Float, 16);
    pub const F32: Self = Self::of(Kind::Float, 32);
    pub const F64: Self = Self::of(Kind::Float, 64);

    const fn of(kind: Kind, bits: u32) -> Self {
        Self { kind, bits, shape: Shape::Lanes(1) }
    }

    /// A vector of 2 to 4 of this type's scalar; with 1, the scalar.
    pub const fn vector(self, lanes: u32) -> Self {
        Self { shape: Shape::Lanes(lanes), ..self }
    }

    /// A cooperative matrix of this type's scalar, held by a subgroup.
    pub const fn matrix(self, role: MatrixRole, rows: u32, columns: u32) -> Self {
        Self { shape: Shape::Matrix { role, rows, columns }, ..self }
    }

    /// The type of one component.
    pub const fn scalar(self) -> Self {
        self.vector(1)
    }

    /// 1 for a scalar; `None` for a matrix.
    pub const fn lanes(self) -> Option<u32> {
        match self.shape {
            Shape::Lanes(lanes) => Some(lanes),
            Shape::Matrix { .. } => None,
        }
    }

    /// The width of one component; 1 for a boolean.
    pub const fn bits(self) -> u32 {
        self.bits
    }

    pub const fn is_float(self) -> bool {
        matches!(self.kind, Kind::Float)
    }

    pub const fn is_integer(self) -> bool {
        matches!(self.kind, Kind::Signed | Kind::Unsigned)
    }

    pub const fn is_signed_integer(self) -> bool {
        matches!(self.kind, Kind::Signed)
    }

    /// This shape, of the scalar of `other`.
    pub(super) fn holding(self, other: Self) -> Self {
        Self { shape: self.shape, ..other }
    }

    /// Fails unless `holds`; `what` names the types that would do.
    pub(super) fn must_be(self, holds: bool, what: &str) -> Checked<()> {
        if holds { Ok(()) } else { Err(format!("expected {what}, found {self}")) }
    }

    /// Size and alignment in a buffer, in bytes.
    pub(super) fn layout(self) -> Checked<(u32, u32)> {
        match self.lanes() {
            Some(lanes @ 1..=4) if self.kind != Kind::Bool => {
                Ok((self.bits / 8 * lanes, self.bits / 8 * lanes.next_power_of_two()))
            }
            _ => Err(format!("a buffer holds numbers and vectors of up to 4 of them, not {self}")),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.kind {
            Kind::Bool => write!(f, "bool"),
            Kind::Signed => write!(f, "i{}", self.bits),
            Kind::Unsigned => write!(f, "u{}", self.bits),
            Kind::Float => write!(f, "f{}", self.bits),
        }?;
        match self.shape {
            Shape::Lanes(1) => Ok(()),
            Shape::Lanes(lanes) => write!(f, "x{lanes}"),
            Shape::Matrix { role, rows, columns } => write!(f, "[{role:?} {rows}x{columns}]"),
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A constant, or the result of an operation. It belongs to the builder that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    pub(super) builder: u64,
    pub(super) id: u32,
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
            16 => (f16::from_f64(number).to_bits().into(), f16::from_f64(number).to_f64()),
            32 => ((number as f32).to_bits().into(), f64::from(number as f32)),
            _ => (number.to_bits(), number),
        };
        let (text, bits) = match (self.0, ty.kind) {
            (Given::Value(_), _) => return Err("expected a Rust number or bool, found a value".into()),
            (Given::Bool(truth), kind) => (truth.to_string(), (kind == Kind::Bool).then_some(truth.into())),
            (Given::Integer(number), kind) => {
                let bits = match kind {
                    Kind::Bool => None,
                    Kind::Signed => matches!(number >> (ty.bits - 1), 0 | -1).then_some(number as u64),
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
        bits.ok_or_else(|| format!("{text} is not a value of {}", ty.scalar()))
    }
}
