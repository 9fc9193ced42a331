//! Loads, stores and products of cooperative matrices. Using one brings in the Vulkan memory model.

use rspirv::spirv::{CooperativeMatrixOperands as Signs, Op, StorageClass};

use super::code::{Code, Section};
use super::types::Shape;
use super::{Access, Array, Builder, Checked, MatrixRole, Operand, Result, Type, Value};

/// How a matrix lies in an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MatrixLayout {
    RowMajor,
    ColumnMajor,
}

impl Builder {
    /// Loads a matrix of `ty` from a storage buffer or a work group array. It starts at the element `offset`,
    /// and its rows (or columns) are `stride` elements apart. The whole subgroup passes the same operands.
    #[track_caller]
    pub fn load_matrix(
        &self,
        ty: Type,
        array: Array,
        offset: impl Into<Operand>,
        stride: impl Into<Operand>,
        layout: MatrixLayout,
    ) -> Result<Value> {
        let place = [offset.into(), stride.into()];
        self.call("load_matrix", |code| {
            let operands = code.matrix_place(ty, array, place, layout, Access::Read)?;
            let value = code.operation(Op::CooperativeMatrixLoadKHR, ty, &operands)?;
            code.order_last_access(array);
            Ok(value)
        })
    }

    /// Stores a matrix, placed as for [`load_matrix`](Self::load_matrix).
    #[track_caller]
    pub fn store_matrix(
        &self,
        matrix: Value,
        array: Array,
        offset: impl Into<Operand>,
        stride: impl Into<Operand>,
        layout: MatrixLayout,
    ) -> Result<()> {
        let place = [offset.into(), stride.into()];
        self.call("store_matrix", |code| {
            let id = code.id_of(matrix)?;
            let [pointer, layout, stride] =
                code.matrix_place(matrix.ty, array, place, layout, Access::Write)?;
            code.push(Section::Body, Op::CooperativeMatrixStoreKHR, &[pointer, id, layout, stride]);
            code.order_last_access(array);
            Ok(())
        })
    }

    /// The matrix product `a * b`, plus `c`.
    #[track_caller]
    pub fn matrix_mul_add(&self, a: Value, b: Value, c: Value) -> Result<Value> {
        self.call("matrix_mul_add", |code| {
            let size = |value: Value, wanted: MatrixRole| match value.ty.shape {
                Shape::Matrix { role, rows, columns } if role == wanted => Ok((rows, columns)),
                _ => Err(format!("expected a matrix of the role {wanted:?}, found {}", value.ty)),
            };
            let ((m, k), (rows, n)) = (size(a, MatrixRole::A)?, size(b, MatrixRole::B)?);
            let same_kind = [a, b].iter().all(|factor| factor.ty.is_float() == c.ty.is_float());
            if k != rows || (m, n) != size(c, MatrixRole::Accumulator)? || !same_kind {
                return Err(format!("{} times {} cannot be added to {}", a.ty, b.ty, c.ty));
            }
            let mut signs = Signs::empty();
            signs.set(Signs::MATRIX_A_SIGNED_COMPONENTS_KHR, a.ty.is_signed_integer());
            signs.set(Signs::MATRIX_B_SIGNED_COMPONENTS_KHR, b.ty.is_signed_integer());
            let of_sum = Signs::MATRIX_C_SIGNED_COMPONENTS_KHR | Signs::MATRIX_RESULT_SIGNED_COMPONENTS_KHR;
            signs.set(of_sum, c.ty.is_signed_integer());
            let mut operands = vec![code.id_of(a)?, code.id_of(b)?, code.id_of(c)?];
            operands.extend((!signs.is_empty()).then_some(signs.bits()));
            code.operation(Op::CooperativeMatrixMulAddKHR, c.ty, &operands)
        })
    }
}

impl Code {
    /// The pointer, layout and stride operands.
    fn matrix_place(
        &mut self,
        ty: Type,
        array: Array,
        [offset, stride]: [Operand; 2],
        layout: MatrixLayout,
        purpose: Access,
    ) -> Checked<[u32; 3]> {
        ty.must_be(ty.lanes().is_none(), "a matrix")?;
        if !matches!(array.class, StorageClass::StorageBuffer | StorageClass::Workgroup) {
            return Err("a matrix lies in a storage buffer or a work group array".into());
        }
        // The instruction would take any array, and read its bytes as the matrix's type.
        let element = array.element();
        element.must_be(element.scalar() == ty.scalar(), &format!("an array of {}", ty.scalar()))?;
        let (pointer, stride) = (self.element(array, offset, purpose)?, self.take(stride, Type::U32)?);
        if purpose == Access::Write && self.known(stride) == Some(0) {
            return Err("a stride of 0 would store every row in one place".into());
        }
        Ok([pointer, self.word(layout as u32)?, stride.id])
    }
}
