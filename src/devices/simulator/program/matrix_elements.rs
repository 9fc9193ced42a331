//! Lowers the operations that go through a cooperative matrix element by element, each to a loop.

use rspirv::spirv::{BuiltIn, CooperativeMatrixReduce};

use super::cooperative::MatrixShape;
use super::functions::Inliner;
use super::lowering::{Lowering, Result, Value};
use super::steps::{Action, Indexing, MatrixAction, Register};
use super::types::Form;
use crate::devices::simulator::address;
use crate::devices::simulator::number::IntegerOp::{Add, Mul, UDiv, ULess, UMod};
use crate::spirv::binary::Id;

/// The element that an invocation is at.
#[derive(Clone, Copy)]
pub struct Element {
    pub row: Register,
    pub column: Register,
    /// Which of the invocation's registers holds it, as an offset.
    slot: Register,
}

pub fn one(register: Register) -> Value {
    Value::Scalars([register].into())
}

impl Lowering<'_> {
    pub fn element_of(&mut self, matrix: &[Register], at: Element) -> Register {
        let name = self.name(String::new());
        self.make(Action::Pick(name), &[&[at.slot], matrix].concat())
    }

    pub fn set_element(&mut self, matrix: &[Register], at: Element, value: Register) {
        self.emit(Action::Place, &[at.slot, value], matrix);
    }

    /// `a * b + c`
    pub fn scaled_sum(&mut self, a: Register, b: Register, c: Register) -> Register {
        let product = self.integer(Mul, 32, [a, b]);
        self.integer(Add, 32, [product, c])
    }

    /// Any element, whichever invocation holds it.
    fn gather(
        &mut self,
        shape: MatrixShape,
        matrix: &[Register],
        [row, column]: [Register; 2],
    ) -> Register {
        let width = self.constant(shape.columns.into());
        let number = self.scaled_sum(row, width, column);
        let output = self.register();
        self.emit_for_matrix(
            shape.holders,
            MatrixAction::Gather,
            &[&[number], matrix].concat(),
            &[output],
        );
        output
    }
}

impl Inliner<'_> {
    pub fn each_element(
        &mut self,
        shape: MatrixShape,
        body: impl FnOnce(&mut Self, Element) -> Result,
    ) -> Result {
        let count = shape.rows * shape.columns;
        let invocation = self.lowering.built_in(BuiltIn::LocalInvocationIndex, 0);
        let lane = self
            .lowering
            .with_constant(UMod, 32, invocation, shape.holders.into());
        self.repeat(0..count.div_ceil(shape.holders), |this, turn| {
            let lowering = &mut this.lowering;
            let holders = lowering.constant(shape.holders.into());
            let number = lowering.scaled_sum(turn, holders, lane);
            let name = lowering.name(String::new());
            let indexing = Indexing {
                name,
                stride: 1,
                length: None,
                bits: 32,
                is_scratch: false,
            };
            let start = lowering.constant(address::start(0));
            let element = Element {
                row: lowering.with_constant(UDiv, 32, number, shape.columns.into()),
                column: lowering.with_constant(UMod, 32, number, shape.columns.into()),
                slot: lowering.make(Action::Index(indexing), &[start, turn]),
            };
            let exists = match count.is_multiple_of(shape.holders) {
                true => lowering.constant(1),
                false => lowering.with_constant(ULess, 32, number, count.into()),
            };
            this.when(exists, |this| body(this, element))
        })
    }

    /// A matrix whose elements `body` gives.
    fn tabulated(
        &mut self,
        shape: MatrixShape,
        body: impl FnOnce(&mut Self, Element) -> Result<Register>,
    ) -> Result<Vec<Register>> {
        let zero = self.lowering.constant(0);
        let share = (shape.rows * shape.columns).div_ceil(shape.holders);
        let matrix = Vec::from_iter((0..share).map(|_| self.lowering.make(Action::Copy, &[zero])));
        self.each_element(shape, |this, at| {
            let value = body(this, at)?;
            this.lowering.set_element(&matrix, at, value);
            Ok(())
        })?;
        Ok(matrix)
    }

    fn matrix(&mut self, id: Id) -> Result<(MatrixShape, Vec<Register>)> {
        let shape = self.lowering.matrix_shape(&*self.lowering.type_of(id)?)?;
        Ok((shape, self.lowering.scalars(id)?.to_vec()))
    }

    pub fn transpose_matrix(&mut self, ty: Id, matrix: Id) -> Result<Vec<Register>> {
        let (from, matrix) = self.matrix(matrix)?;
        let to = self.lowering.matrix_shape(&*self.lowering.ty(ty)?)?;
        self.tabulated(to, |this, at| {
            Ok(this.lowering.gather(from, &matrix, [at.column, at.row]))
        })
    }

    pub fn map_matrix(
        &mut self,
        matrix: Id,
        function: Id,
        others: &[u32],
    ) -> Result<Vec<Register>> {
        let (shape, _) = self.matrix(matrix)?;
        self.tabulated(shape, |this, at| {
            let mut arguments = vec![one(at.row), one(at.column)];
            for id in [matrix].into_iter().chain(others.iter().copied().map(Id)) {
                arguments.push(match this.lowering.type_of(id)?.form {
                    Form::Cooperative { .. } => {
                        let scalars = this.lowering.scalars(id)?;
                        one(this.lowering.element_of(&scalars, at))
                    }
                    _ => this.lowering.value(id)?,
                });
            }
            this.call_back(function, arguments)
        })
    }

    /// Combines each block of so many rows and columns into one element.
    fn pooled(
        &mut self,
        from: MatrixShape,
        matrix: &[Register],
        [height, width]: [u32; 2],
        function: Id,
    ) -> Result<(MatrixShape, Vec<Register>)> {
        let to = MatrixShape {
            rows: (from.rows / height).max(1),
            columns: (from.columns / width).max(1),
            ..from
        };
        let pooled = self.tabulated(to, |this, at| {
            let top = this.lowering.with_constant(Mul, 32, at.row, height.into());
            let left = this
                .lowering
                .with_constant(Mul, 32, at.column, width.into());
            let sum = this.lowering.gather(from, matrix, [top, left]);
            this.repeat(1..height * width, |this, turn| {
                let lowering = &mut this.lowering;
                let place = [(top, UDiv), (left, UMod)].map(|(start, op)| {
                    let within = lowering.with_constant(op, 32, turn, width.into());
                    lowering.integer(Add, 32, [start, within])
                });
                let next = lowering.gather(from, matrix, place);
                let combined = this.call_back(function, vec![one(sum), one(next)])?;
                this.lowering.emit(Action::Copy, &[combined], &[sum]);
                Ok(())
            })?;
            Ok(sum)
        })?;
        Ok((to, pooled))
    }

    pub fn reduce_matrix(
        &mut self,
        ty: Id,
        matrix: Id,
        mode: CooperativeMatrixReduce,
        function: Id,
    ) -> Result<Vec<Register>> {
        let (mut shape, mut matrix) = self.matrix(matrix)?;
        let blocks = [
            (CooperativeMatrixReduce::ROW, [1, shape.columns]),
            (CooperativeMatrixReduce::COLUMN, [shape.rows, 1]),
            (CooperativeMatrixReduce::_2X2, [2, 2]),
        ];
        for (_, block) in blocks.into_iter().filter(|&(flag, _)| mode.contains(flag)) {
            (shape, matrix) = self.pooled(shape, &matrix, block, function)?;
        }
        let to = self.lowering.matrix_shape(&*self.lowering.ty(ty)?)?;
        self.tabulated(to, |this, at| {
            let place = [(at.row, shape.rows), (at.column, shape.columns)]
                .map(|(index, length)| this.lowering.with_constant(UMod, 32, index, length.into()));
            Ok(this.lowering.gather(shape, &matrix, place))
        })
    }
}
