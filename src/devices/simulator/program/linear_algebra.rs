//! Lowers products of vectors and matrices, determinants and inverses.

use super::lowering::{Lowering, Result};
use super::steps::Register;
use super::types::Form;
use crate::devices::simulator::number::{Float, FloatOp, Operation};
use crate::spirv::binary::Id;
use crate::spirv::ir::BinaryOp;

/// Column by column.
type Columns = Vec<Vec<Register>>;

fn transposed(columns: &Columns) -> Columns {
    let row = |at: usize| columns.iter().map(|column| column[at]).collect();
    (0..columns.first().map_or(0, Vec::len)).map(row).collect()
}

fn without(columns: &Columns, column: usize, row: usize) -> Columns {
    let mut rest = columns.clone();
    rest.remove(column);
    rest.iter_mut().for_each(|column| _ = column.remove(row));
    rest
}

impl Lowering<'_> {
    /// A vector is one column.
    fn columns(&mut self, id: Id) -> Result<Columns> {
        let values = self.scalars(id)?;
        let height = match &self.type_of(id)?.form {
            Form::Matrix(column, _) => column.count as usize,
            _ => values.len(),
        };
        let columns = values.chunks_exact(height.max(1));
        Ok(columns.map(<[Register]>::to_vec).collect())
    }

    fn square(&mut self, id: Id) -> Result<Columns> {
        let columns = self.columns(id)?;
        let is_square = columns.len() <= 4 && columns.iter().all(|one| one.len() == columns.len());
        self.expect(is_square.then_some(columns))
    }

    pub fn dot(&mut self, format: Float, left: &[Register], right: &[Register]) -> Register {
        let products: Vec<_> = (left.iter().zip(right))
            .map(|(&a, &b)| self.float(FloatOp::Mul, format, [a, b]))
            .collect();
        self.fold(Operation::Float(FloatOp::Add, format), &products)
    }

    pub fn product(&mut self, op: BinaryOp, ty: Id, left: Id, right: Id) -> Result<Vec<Register>> {
        let (format, left, right) = (
            self.rounding(ty)?,
            self.columns(left)?,
            self.columns(right)?,
        );
        let (rows, columns) = match op {
            BinaryOp::Dot | BinaryOp::VectorTimesMatrix => (left, right),
            BinaryOp::OuterProduct => (transposed(&left), transposed(&right)),
            _ => (transposed(&left), right),
        };
        let pairs = (columns.iter()).flat_map(|column| rows.iter().map(move |row| (row, column)));
        Ok(pairs
            .map(|(row, column)| self.dot(format, row, column))
            .collect())
    }

    pub fn transpose(&mut self, matrix: Id) -> Result<Vec<Register>> {
        Ok(transposed(&self.columns(matrix)?).concat())
    }

    fn cofactor(&mut self, matrix: &Columns, column: usize, row: usize) -> Register {
        let minor = self.determinant_of(&without(matrix, column, row));
        if (column + row).is_multiple_of(2) {
            minor
        } else {
            self.compute(Operation::Negate, [minor])
        }
    }

    /// At 64 bits, since its terms may nearly cancel.
    fn determinant_of(&mut self, matrix: &Columns) -> Register {
        match &matrix[..] {
            [] => self.real(1.0),
            [only] => only[0],
            [first, ..] => {
                let cofactors: Vec<_> = (0..first.len())
                    .map(|row| self.cofactor(matrix, 0, row))
                    .collect();
                self.dot(Float::Double, first, &cofactors)
            }
        }
    }

    pub fn determinant(&mut self, format: Float, matrix: Id) -> Result<Vec<Register>> {
        let matrix = self.square(matrix)?;
        let determinant = self.determinant_of(&matrix);
        Ok(vec![self.float(FloatOp::Convert, format, [determinant])])
    }

    pub fn inverse(&mut self, format: Float, matrix: Id) -> Result<Vec<Register>> {
        let matrix = self.square(matrix)?;
        let (side, determinant) = (matrix.len(), self.determinant_of(&matrix));
        let element = |at: usize| {
            let cofactor = self.cofactor(&matrix, at % side, at / side);
            let quotient = self.float(FloatOp::Div, Float::Double, [cofactor, determinant]);
            self.float(FloatOp::Convert, format, [quotient])
        };
        Ok((0..side * side).map(element).collect())
    }
}
