//! The types of values.

use std::fmt;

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
        Self {
            kind,
            bits,
            shape: Shape::Lanes(1),
        }
    }

    /// A vector of 2 to 4 of this type's scalar; with 1, the scalar.
    pub const fn vector(self, lanes: u32) -> Self {
        Self {
            shape: Shape::Lanes(lanes),
            ..self
        }
    }

    /// A cooperative matrix of this type's scalar, held by a subgroup.
    pub const fn matrix(self, role: MatrixRole, rows: u32, columns: u32) -> Self {
        Self {
            shape: Shape::Matrix {
                role,
                rows,
                columns,
            },
            ..self
        }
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
        Self {
            shape: self.shape,
            ..other
        }
    }

    /// Size and alignment in a buffer, in bytes; `None` for a type that a buffer cannot hold.
    pub(super) fn layout(self) -> Option<(u32, u32)> {
        let lanes = self
            .lanes()
            .filter(|lanes| (1..=4).contains(lanes) && self.kind != Kind::Bool)?;
        Some((
            self.bits / 8 * lanes,
            self.bits / 8 * lanes.next_power_of_two(),
        ))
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
            Shape::Matrix {
                role,
                rows,
                columns,
            } => write!(f, "[{role:?} {rows}x{columns}]"),
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
