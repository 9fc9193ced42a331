//! A module's types, once its specialisation constants are known.

use rspirv::spirv::TensorClampMode;

use std::rc::Rc;

use crate::devices::simulator::number::Primitive;
use crate::manifest::Dimension;
use crate::spirv::binary::Id;

pub struct Type {
    pub id: Id,
    pub form: Form,
    /// The registers that a value takes.
    pub count: u32,
    /// The bytes that it takes where no layout is declared.
    pub size: u32,
    pub depth: u32,
}

pub enum Form {
    Void,
    Scalar(Primitive),
    Vector(Rc<Type>, u32),
    /// Of columns.
    Matrix(Rc<Type>, u32),
    Array(Rc<Type>, Option<u32>),
    Struct(Vec<Rc<Type>>),
    /// Its target is found by its id, since that may be declared later.
    Pointer,
    Image(ImageType),
    Sampler,
    SampledImage(ImageType),
    Cooperative {
        element: Rc<Type>,
        rows: u32,
        columns: u32,
        /// The invocations that hold it together, and the elements that each has.
        holders: u32,
        share: u32,
    },
    TensorLayout {
        dimensions: usize,
        clamp_mode: TensorClampMode,
    },
    TensorView {
        has_dimensions: bool,
        permutation: Vec<usize>,
    },
}

#[derive(Clone, Copy)]
pub struct ImageType {
    pub dimension: Dimension,
    pub arrayed: bool,
    /// Each sample counts as a layer.
    pub samples: u32,
}

impl Type {
    pub fn new(id: Id, form: Form) -> Self {
        let repeated = |inner: &Self, length: u32| {
            (
                inner.count.saturating_mul(length),
                inner.size.saturating_mul(length),
                inner.depth + 1,
            )
        };
        let (count, size, depth) = match &form {
            Form::Void => (0, 0, 0),
            Form::Scalar(primitive) => (1, primitive.size() as u32, 0),
            Form::Pointer | Form::Image(_) | Form::Sampler => (1, 8, 0),
            Form::SampledImage(_) => (2, 16, 0),
            Form::TensorLayout { dimensions, .. } => (5 * *dimensions as u32 + 1, 0, 0),
            Form::TensorView { permutation, .. } => (2 * permutation.len() as u32 + 4, 0, 0),
            Form::Vector(inner, length) | Form::Matrix(inner, length) => repeated(inner, *length),
            Form::Array(inner, length) => repeated(inner, length.unwrap_or(0)),
            Form::Cooperative { element, share, .. } => repeated(element, *share),
            Form::Struct(members) => members.iter().fold((0u32, 0u32, 0), |sum, member| {
                (
                    sum.0.saturating_add(member.count),
                    sum.1.saturating_add(member.size),
                    sum.2.max(member.depth + 1),
                )
            }),
        };
        Self {
            id,
            form,
            count,
            size,
            depth,
        }
    }

    /// The element and the length of a type that any index can select from.
    pub fn sequence(&self) -> Option<(&Rc<Self>, Option<u32>)> {
        match &self.form {
            Form::Vector(inner, length) | Form::Matrix(inner, length) => {
                Some((inner, Some(*length)))
            }
            Form::Array(inner, length) => Some((inner, *length)),
            Form::Cooperative { element, share, .. } => Some((element, Some(*share))),
            _ => None,
        }
    }

    /// A member or an element, and the registers that stand before it.
    pub fn part(&self, index: u32) -> Option<(Rc<Self>, u32)> {
        if let Form::Struct(members) = &self.form {
            let member = members.get(index as usize)?.clone();
            let earlier = members[..index as usize].iter().map(|member| member.count);
            return Some((member, earlier.fold(0, u32::saturating_add)));
        }
        let (inner, length) = self.sequence()?;
        (index < length?).then(|| (inner.clone(), index.saturating_mul(inner.count)))
    }

    /// The type of all its scalars, where they have one.
    pub fn primitive(&self) -> Option<Primitive> {
        match &self.form {
            Form::Scalar(primitive) => Some(*primitive),
            Form::Pointer => Some(Primitive::ADDRESS),
            _ => self.sequence()?.0.primitive(),
        }
    }
}
