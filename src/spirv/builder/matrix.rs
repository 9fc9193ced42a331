//! Loads, stores and products of cooperative matrices. Using one brings in the Vulkan memory model.

use rspirv::spirv::{CooperativeMatrixOperands as Signs, StorageClass};

use super::code::Code;
use super::error::Result;
use super::kernel::Builder;
use super::memory::{Access, Array};
use super::refusal::{Checked, Refusal, expect};
use super::types::{MatrixRole, Shape, Type};
use super::values::{Operand, Value};
use crate::spirv::binary::Id;
use crate::spirv::ir::Instruction;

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
            let [pointer, memory_layout, stride] =
                code.matrix_place(ty, array, place, layout, Access::Read)?;
            code.operation(ty, |result_type, result| {
                Instruction::CooperativeMatrixLoadKHR {
                    result_type,
                    result,
                    pointer,
                    memory_layout,
                    stride: Some(stride),
                    memory_operand: None,
                    parameters: &[],
                }
            })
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
            let object = code.id_of(matrix)?;
            let [pointer, memory_layout, stride] =
                code.matrix_place(matrix.ty, array, place, layout, Access::Write)?;
            code.emit(Instruction::CooperativeMatrixStoreKHR {
                pointer,
                object,
                memory_layout,
                stride: Some(stride),
                memory_operand: None,
                parameters: &[],
            });
            Ok(())
        })
    }

    /// The matrix product `a * b`, plus `c`.
    #[track_caller]
    pub fn matrix_mul_add(&self, a: Value, b: Value, c: Value) -> Result<Value> {
        self.call("matrix_mul_add", |code| {
            let size = |value: Value, wanted: MatrixRole| match value.ty.shape {
                Shape::Matrix {
                    role,
                    rows,
                    columns,
                } if role == wanted => Ok((rows, columns)),
                _ => Err(Refusal::WrongRole(wanted, value.ty)),
            };
            let ((m, k), (rows, n)) = (size(a, MatrixRole::A)?, size(b, MatrixRole::B)?);
            let same_kind = [a, b]
                .iter()
                .all(|factor| factor.ty.is_float() == c.ty.is_float());
            if k != rows || (m, n) != size(c, MatrixRole::Accumulator)? || !same_kind {
                return Err(Refusal::MatricesDoNotFit(a.ty, b.ty, c.ty));
            }
            let mut signs = Signs::empty();
            signs.set(
                Signs::MATRIX_A_SIGNED_COMPONENTS_KHR,
                a.ty.is_signed_integer(),
            );
            signs.set(
                Signs::MATRIX_B_SIGNED_COMPONENTS_KHR,
                b.ty.is_signed_integer(),
            );
            let of_sum =
                Signs::MATRIX_C_SIGNED_COMPONENTS_KHR | Signs::MATRIX_RESULT_SIGNED_COMPONENTS_KHR;
            signs.set(of_sum, c.ty.is_signed_integer());
            let ty = c.ty;
            let [a, b, c] = [code.id_of(a)?, code.id_of(b)?, code.id_of(c)?];
            let cooperative_matrix_operands = (!signs.is_empty()).then_some(signs);
            code.operation(ty, |result_type, result| {
                Instruction::CooperativeMatrixMulAddKHR {
                    result_type,
                    result,
                    a,
                    b,
                    c,
                    cooperative_matrix_operands,
                }
            })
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
    ) -> Checked<[Id; 3]> {
        expect("a matrix", ty, ty.lanes().is_none())?;
        if !matches!(
            array.class,
            StorageClass::StorageBuffer | StorageClass::Workgroup
        ) {
            return Err(Refusal::MatrixPlace);
        }
        // The instruction would take any array, and read its bytes as the matrix's type.
        let element = array.element();
        if element.scalar() != ty.scalar() {
            return Err(Refusal::expected(
                format_args!("an array of {}", ty.scalar()),
                element,
            ));
        }
        let (pointer, stride) = (
            self.element(array, offset, purpose)?,
            self.take(stride, Type::U32)?,
        );
        if purpose == Access::Write && self.known(stride) == Some(0) {
            return Err(Refusal::ZeroStride);
        }
        Ok([pointer, self.editor.uint(layout as u32), stride.id])
    }
}
