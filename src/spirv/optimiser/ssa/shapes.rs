//! What a type is made of.

use rspirv::spirv::StorageClass;

use crate::spirv::binary::Id;

/// A scalar type whose values the optimiser can work with.
#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    Boolean,
    Integer { width: u32, is_signed: bool },
    Float { width: u32 },
}

impl Number {
    pub fn width(self) -> u32 {
        match self {
            Self::Boolean => 1,
            Self::Integer { width, .. } | Self::Float { width } => width,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float { .. })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape<'a> {
    /// A float with an encoding of its own has no `Number`.
    Scalar(Option<Number>),
    Vector {
        component: Id,
        count: u32,
    },
    Matrix {
        column: Id,
        count: u32,
    },
    /// The length is `None` if a specialisation can change it.
    Array {
        element: Id,
        length: Option<u32>,
    },
    Structure {
        members: &'a [Id],
    },
    Pointer {
        class: StorageClass,
        pointee: Id,
    },
    /// An image, a sampler, or both together.
    Image,
    /// Any other type, such as a cooperative matrix or a long vector. It is never taken apart.
    Opaque,
}

impl Shape<'_> {
    /// Gives the number of parts of a composite, if no specialisation can change it.
    pub fn part_count(self) -> Option<u32> {
        match self {
            Self::Vector { count, .. } | Self::Matrix { count, .. } => Some(count),
            Self::Array { length, .. } => length,
            Self::Structure { members } => Some(members.len() as u32),
            _ => None,
        }
    }

    /// Gives the type that all parts have, so that they can be chosen by an index which is not constant.
    pub fn element(self) -> Option<Id> {
        match self {
            Self::Vector { component: it, .. }
            | Self::Matrix { column: it, .. }
            | Self::Array { element: it, .. } => Some(it),
            _ => None,
        }
    }

    pub fn part(self, position: u32) -> Option<Id> {
        match self {
            Self::Structure { members } => members.get(position as usize).copied(),
            _ => self.element(),
        }
    }

    pub fn is_vector(self) -> bool {
        matches!(self, Self::Vector { .. })
    }
}
