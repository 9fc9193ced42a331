//! Where the parts of a value lie in memory: as its decorations say, or else one after another.

use rspirv::spirv::Decoration;

use super::lowering::{Lowering, Result, Strides};
use super::types::{Form, Type};
use crate::devices::simulator::number::Primitive;
use crate::devices::simulator::unsupported::Unsupported;

/// Parts of one value that are visited, those with no scalars included.
const MOST_PARTS: usize = 1 << 20;

impl Lowering<'_> {
    pub fn member_layout(&self, ty: &Type, member: u32) -> Result<(u32, Strides)> {
        let Form::Struct(members) = &ty.form else {
            return Err(self.malformed());
        };
        let decoration = |wanted| self.index.decoration(ty.id, Some(member), wanted);
        let earlier = members.iter().take(member as usize).map(|one| one.size);
        let offset =
            decoration(Decoration::Offset).unwrap_or_else(|| earlier.fold(0, u32::saturating_add));
        let far = decoration(Decoration::MatrixStride);
        let near = self.expect(members.get(member as usize))?.primitive();
        let strides = if (self.index).is_decorated(ty.id, Some(member), Decoration::RowMajor) {
            Strides {
                column: near.map(|primitive| primitive.size() as u32),
                component: far,
            }
        } else {
            Strides {
                column: far,
                component: None,
            }
        };
        Ok((offset, strides))
    }

    /// From one element of an array, a matrix or a vector to the next.
    pub fn stride(&self, ty: &Type, strides: Strides) -> Result<u32> {
        let declared = match ty.form {
            Form::Array(..) => self.index.decoration(ty.id, None, Decoration::ArrayStride),
            Form::Matrix(..) => strides.column,
            _ => strides.component,
        };
        Ok(declared.unwrap_or(self.expect(ty.sequence())?.0.size))
    }

    /// The offset and the type of each scalar of a value at `offset`.
    pub fn fields(
        &self,
        ty: &Type,
        offset: u32,
        strides: Strides,
    ) -> Result<Vec<(u32, Primitive)>> {
        let (mut fields, mut pending) = (Vec::new(), vec![(ty, offset, strides)]);
        let mut parts = 0;
        while let Some((ty, offset, strides)) = pending.pop() {
            if let Form::Struct(members) = &ty.form {
                parts += members.len();
                for (number, member) in members.iter().enumerate().rev() {
                    let (within, strides) = self.member_layout(ty, number as u32)?;
                    pending.push((member, offset.saturating_add(within), strides));
                }
            } else if let Some((inner, length)) = ty.sequence() {
                let (stride, length) = (self.stride(ty, strides)?, length.unwrap_or(0));
                parts += length as usize;
                let start = |at: u32| offset.saturating_add(at.saturating_mul(stride));
                let elements = (0..length).rev().take(MOST_PARTS);
                pending.extend(elements.map(|at| (&**inner, start(at), strides)));
            } else {
                fields.push((offset, self.expect(ty.primitive())?));
            }
            if parts > MOST_PARTS {
                return Err(Unsupported::TooLarge("the size of a variable"));
            }
        }
        Ok(fields)
    }

    /// The bytes from the start of a value to the end of its last scalar.
    pub fn extent(&self, ty: &Type) -> Result<usize> {
        let fields = self.fields(ty, 0, Strides::default())?;
        let ends = fields
            .iter()
            .map(|&(offset, primitive)| offset as usize + primitive.size());
        Ok(ends.max().unwrap_or(0))
    }
}
