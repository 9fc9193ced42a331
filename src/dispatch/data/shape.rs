//! Lays a type out as a numbered row of scalars, leaving padding out.

use super::{Format, Scalar};
use crate::manifest::{ElementType, Layout, Member};

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Scalar(Scalar),
    /// An array, a vector, or a matrix's columns. With no length it fills what is left of the resource.
    Array {
        length: Option<usize>,
        stride: usize,
        inner: Box<Shape>,
    },
    Struct(Vec<Field>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub offset: usize,
    pub shape: Shape,
}

impl Shape {
    fn array(length: u32, stride: usize, inner: Self) -> Self {
        Self::Array {
            length: (length > 0).then_some(length as usize),
            stride,
            inner: Box::new(inner),
        }
    }

    pub fn block(members: &[Member]) -> Self {
        let field = |member: &Member| Field {
            name: member.name.clone(),
            offset: member.offset as usize,
            shape: Self::of(&member.layout),
        };
        Self::Struct(members.iter().map(field).collect())
    }

    /// Any number of texels, of which the first `components` components count.
    pub fn texels(format: Format, components: u32) -> Self {
        let texel = Self::array(
            components,
            format.scalar().size(),
            Self::Scalar(format.scalar()),
        );
        Self::array(0, format.size(), texel)
    }

    fn of(layout: &Layout) -> Self {
        let scalar = Scalar::of(layout.element);
        let (near, far) = (scalar.size(), layout.matrix_stride as usize);
        let (row_stride, column_stride) = if layout.row_major {
            (far, near)
        } else {
            (near, far)
        };
        let vector = |stride| Self::array(layout.components.max(1), stride, Self::Scalar(scalar));
        let mut shape = match (layout.element, layout.components, layout.columns) {
            (ElementType::Struct, ..) => Self::block(&layout.members),
            (_, _, 2..) => Self::array(layout.columns, column_stride, vector(row_stride)),
            (_, 2.., _) => vector(near),
            _ => Self::Scalar(scalar),
        };
        let strides: Vec<u32> = [layout.stride]
            .into_iter()
            .chain(layout.inner_strides.clone())
            .collect();
        for (depth, &length) in layout.lengths.iter().enumerate().rev() {
            shape = Self::array(
                length,
                strides
                    .get(depth)
                    .map_or(1, |&stride| stride.max(1) as usize),
                shape,
            );
        }
        shape
    }

    /// The array of open length: its offset, its stride and its element.
    pub fn open(&self) -> Option<(usize, usize, &Self)> {
        self.trailing_array(usize::MAX)
    }

    /// The same for the array at the end, if it is open or has over `bytes` bytes.
    pub fn trailing_array(&self, bytes: usize) -> Option<(usize, usize, &Self)> {
        match self {
            Self::Array {
                length,
                stride,
                inner,
            } if length.is_none_or(|length| length.saturating_mul(*stride) > bytes) => {
                Some((0, *stride, inner))
            }
            Self::Struct(fields) => {
                let last = fields.last()?;
                last.shape
                    .trailing_array(bytes)
                    .map(|(offset, stride, inner)| (last.offset + offset, stride, inner))
            }
            _ => None,
        }
    }

    /// Whether it is a scalar, or a block that holds nothing but one.
    pub fn is_one_scalar(&self) -> bool {
        match self {
            Self::Scalar(_) => true,
            Self::Struct(fields) => matches!(&fields[..], [only] if only.shape.is_one_scalar()),
            Self::Array { .. } => false,
        }
    }

    /// The scalars in `size` bytes.
    pub fn count(&self, size: usize) -> usize {
        match self {
            Self::Scalar(_) => 1,
            Self::Array {
                length,
                stride,
                inner,
            } => length
                .unwrap_or(size / stride)
                .saturating_mul(inner.count(0)),
            Self::Struct(fields) => (fields.iter())
                .map(|field| field.shape.count(size.saturating_sub(field.offset)))
                .fold(0, usize::saturating_add),
        }
    }

    /// The fewest bytes that hold the fixed part, and at least `count` scalars if the length is open.
    pub fn size_for(&self, count: usize) -> usize {
        if let Some((offset, stride, inner)) = self.open() {
            let elements = count
                .saturating_sub(self.count(0))
                .div_ceil(inner.count(0).max(1));
            return offset.saturating_add(elements.saturating_mul(stride));
        }
        match self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Array {
                length,
                stride,
                inner,
            } => (length.unwrap_or(1) - 1)
                .saturating_mul(*stride)
                .saturating_add(inner.size_for(0)),
            Self::Struct(fields) => fields
                .iter()
                .map(|field| field.offset.saturating_add(field.shape.size_for(0)))
                .max()
                .unwrap_or(0),
        }
    }

    /// Visits the offset and type of each scalar, in order, for a value at `start` in `size` bytes.
    pub fn each(&self, start: usize, size: usize, visit: &mut impl FnMut(usize, Scalar)) {
        match self {
            Self::Scalar(scalar) if start + scalar.size() <= size => visit(start, *scalar),
            Self::Scalar(_) => {}
            Self::Array {
                length,
                stride,
                inner,
            } => {
                let room = size.saturating_sub(start);
                for index in 0..length.map_or_else(
                    || room / stride,
                    |length| length.min(room.div_ceil((*stride).max(1))),
                ) {
                    inner.each(start + index * stride, size, visit);
                }
            }
            Self::Struct(fields) => {
                fields
                    .iter()
                    .for_each(|field| field.shape.each(start + field.offset, size, visit));
            }
        }
    }

    /// The same places, as a list.
    pub fn places(&self, start: usize, size: usize) -> Vec<(usize, Scalar)> {
        let mut places = Vec::new();
        self.each(start, size, &mut |offset, scalar| {
            places.push((offset, scalar))
        });
        places
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offsets(layout: Layout, size: usize) -> Vec<usize> {
        Shape::of(&layout)
            .places(0, size)
            .into_iter()
            .map(|(offset, _)| offset)
            .collect()
    }

    #[test]
    fn padding_is_left_out_and_matrices_go_column_by_column() {
        let float = Layout::scalar(ElementType::Float32);
        let vectors = Layout {
            components: 3,
            lengths: vec![0],
            stride: 16,
            ..float.clone()
        };
        assert_eq!(Shape::of(&vectors).size_for(4), 32);
        assert_eq!(offsets(vectors, 32), [0, 4, 8, 16, 20, 24]);
        let matrix = Layout {
            components: 2,
            columns: 2,
            matrix_stride: 16,
            ..float
        };
        assert_eq!(offsets(matrix.clone(), 32), [0, 4, 16, 20]);
        assert_eq!(
            offsets(
                Layout {
                    row_major: true,
                    ..matrix
                },
                32
            ),
            [0, 16, 4, 20]
        );
    }
}
