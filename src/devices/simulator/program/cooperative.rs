//! Lowers the loads, stores and products of cooperative matrices. Their other operations need nothing special.

use rspirv::spirv::{CooperativeMatrixLayout, CooperativeMatrixOperands as Operands};

use super::lowering::{Lowering, Place, Result};
use super::steps::{Access, Action, MatrixAction, Register};
use super::synchronisation::MemoryOperands;
use super::types::{Form, Type};
use crate::devices::simulator::number::{FloatOp, IntegerOp, Operation, Primitive, mask};
use crate::devices::simulator::unsupported::Unsupported;
use crate::spirv::binary::Id;

#[derive(Clone, Copy)]
pub struct MatrixShape {
    pub rows: u32,
    pub columns: u32,
    /// The invocations that hold it together.
    pub holders: u32,
}

impl Lowering<'_> {
    pub fn matrix_shape(&self, ty: &Type) -> Result<MatrixShape> {
        match ty.form {
            Form::Cooperative {
                rows,
                columns,
                holders,
                ..
            } => Ok(MatrixShape {
                rows,
                columns,
                holders,
            }),
            _ => Err(self.malformed()),
        }
    }

    pub fn emit_for_matrix(
        &mut self,
        holders: u32,
        action: MatrixAction,
        inputs: &[Register],
        outputs: &[Register],
    ) {
        self.program.uses_subgroups |= holders == self.program.subgroup_size;
        self.emit(Action::Matrix(holders, action.into()), inputs, outputs);
    }

    /// Stores `stored`, or else loads a matrix.
    pub fn move_matrix(
        &mut self,
        ty: &Type,
        stored: Option<Id>,
        pointer: Id,
        layout: Id,
        stride: Option<Id>,
        operands: MemoryOperands,
    ) -> Result<Vec<Register>> {
        let pointer = self.pointer(pointer)?;
        let MatrixShape {
            rows,
            columns,
            holders,
        } = self.matrix_shape(ty)?;
        let Place::Memory(address) = pointer.place else {
            return Err(self.malformed());
        };
        let is_column_major = match CooperativeMatrixLayout::from_u32(self.number(layout)?) {
            Some(CooperativeMatrixLayout::RowMajorKHR) => false,
            Some(CooperativeMatrixLayout::ColumnMajorKHR) => true,
            _ => {
                return Err(Unsupported::Feature(
                    "blocked layouts of cooperative matrices",
                ));
            }
        };
        let action = MatrixAction::Move {
            access: Access {
                name: pointer.name,
                fields: vec![(address.offset, self.expect(ty.primitive())?)],
                array: address.array,
                coherence: self.coherence(address.is_coherent, operands)?,
            },
            stores: stored.is_some(),
            rows,
            columns,
            is_column_major,
            unit: pointer.target.size,
        };
        let mut inputs = vec![address.base, self.scalar(self.expect(stride)?)?];
        let outputs = match stored {
            Some(matrix) => self
                .scalars(matrix)
                .map(|matrix| inputs.extend_from_slice(&matrix))
                .map(|()| Vec::new())?,
            None => self.registers(ty.count as usize),
        };
        self.emit_for_matrix(holders, action, &inputs, &outputs);
        Ok(outputs)
    }

    pub fn multiply_matrices(
        &mut self,
        ty: Id,
        matrices: [Id; 3],
        flags: Operands,
    ) -> Result<Vec<Register>> {
        let signs = [
            Operands::MATRIX_A_SIGNED_COMPONENTS_KHR,
            Operands::MATRIX_B_SIGNED_COMPONENTS_KHR,
            Operands::MATRIX_C_SIGNED_COMPONENTS_KHR,
        ];
        let (mut inputs, mut shapes) = (Vec::new(), Vec::new());
        for (matrix, sign) in matrices.into_iter().zip(signs) {
            let shape = self.matrix_shape(&*self.type_of(matrix)?)?;
            shapes.push((shape.rows, shape.columns, shape.holders));
            let primitive = self.primitive_of(matrix)?;
            inputs.extend(self.each([matrix], |this, [value]| match primitive {
                Primitive::Integer(bits) => this.resize(value, bits, 64, flags.contains(sign)),
                Primitive::Float(_) => value,
            })?);
        }
        let (result, k) = (self.ty(ty)?, shapes[0].1);
        let MatrixShape {
            rows: m,
            columns: n,
            holders,
        } = self.matrix_shape(&result)?;
        self.expect((shapes == [(m, k, holders), (k, n, holders), (m, n, holders)]).then_some(()))?;
        let primitive = self.primitive(ty)?;
        let add = match primitive {
            Primitive::Float(_) => Operation::Float(FloatOp::Add, self.rounding(ty)?),
            Primitive::Integer(_) => Operation::Integer(IntegerOp::Add, 64),
        };
        let (sizes, outputs) = ([m, n, k], self.registers(result.count as usize));
        self.emit_for_matrix(
            holders,
            MatrixAction::MulAdd { sizes, add },
            &inputs,
            &outputs,
        );
        let Primitive::Integer(bits) = primitive else {
            return Ok(outputs);
        };
        let (least, most) = if flags.contains(Operands::MATRIX_RESULT_SIGNED_COMPONENTS_KHR) {
            (!(mask(bits) / 2), mask(bits) / 2)
        } else {
            (0, mask(bits.min(63)))
        };
        let narrow = |mut sum| {
            if flags.contains(Operands::SATURATING_ACCUMULATION_KHR) {
                sum = self.with_constant(IntegerOp::SMax, 64, sum, least);
                sum = self.with_constant(IntegerOp::SMin, 64, sum, most);
            }
            self.resize(sum, 64, bits, false)
        };
        Ok(outputs.into_iter().map(narrow).collect())
    }
}
