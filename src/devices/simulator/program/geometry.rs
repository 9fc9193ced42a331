//! Lowers the functions of GLSL.std.450 that take a vector as a whole.

use rspirv::spirv::GlslStd450Op as Function;

use super::lowering::{Lowering, Result};
use super::steps::Register;
use crate::devices::simulator::number::FloatOp::{self, Add, Div, Max, Mul, Sqrt, Sub};
use crate::devices::simulator::number::{Float, Operation, Relation};
use crate::spirv::binary::Id;

impl Lowering<'_> {
    fn length(&mut self, format: Float, vector: &[Register]) -> Register {
        if let &[only] = vector {
            return self.compute(Operation::Absolute, [only]);
        }
        let squares = self.dot(format, vector, vector);
        self.float(Sqrt, format, [squares])
    }

    fn dot_of(&mut self, format: Float, left: Id, right: Id) -> Result<Register> {
        let (left, right) = (self.scalars(left)?, self.scalars(right)?);
        Ok(self.dot(format, &left, &right))
    }

    pub fn geometry(
        &mut self,
        function: Function,
        format: Float,
        operands: &[Id],
    ) -> Result<Vec<Register>> {
        let f = |this: &mut Self, op: FloatOp, a, b| this.float(op, format, [a, b]);
        let (zero, one) = (self.real(0.0), self.real(1.0));
        match (function, operands) {
            (Function::Determinant, &[matrix]) => self.determinant(format, matrix),
            (Function::MatrixInverse, &[matrix]) => self.inverse(format, matrix),
            (Function::Length, &[vector]) => {
                let vector = self.scalars(vector)?;
                Ok(vec![self.length(format, &vector)])
            }
            (Function::Distance, &[from, to]) => {
                let between = self.mapped(Operation::Float(Sub, format), [from, to])?;
                Ok(vec![self.length(format, &between)])
            }
            (Function::Normalize, &[vector]) => {
                let values = self.scalars(vector)?;
                let length = self.length(format, &values);
                self.each([vector], |this, [a]| f(this, Div, a, length))
            }
            (Function::Cross, &[left, right]) => {
                let (a, b) = (self.array::<3>(left)?, self.array::<3>(right)?);
                let component = |(i, j): (usize, usize)| {
                    let (plus, minus) = (f(self, Mul, a[i], b[j]), f(self, Mul, a[j], b[i]));
                    f(self, Sub, plus, minus)
                };
                Ok([(1, 2), (2, 0), (0, 1)].map(component).to_vec())
            }
            (Function::FaceForward, &[normal, incident, reference]) => {
                let along = self.dot_of(format, reference, incident)?;
                let faces = self.compare(Relation::LESS, along, zero);
                self.each([normal], |this, [n]| {
                    let turned = this.compute(Operation::Negate, [n]);
                    this.select(faces, n, turned)
                })
            }
            (Function::Reflect, &[incident, normal]) => {
                let along = self.dot_of(format, normal, incident)?;
                let twice = f(self, Add, along, along);
                self.each([incident, normal], |this, [i, n]| {
                    let back = f(this, Mul, twice, n);
                    f(this, Sub, i, back)
                })
            }
            (Function::Refract, &[incident, normal, ratio]) => {
                let (along, ratio) = (self.dot_of(format, normal, incident)?, self.scalar(ratio)?);
                let cosine_squared = f(self, Mul, along, along);
                let sine_squared = f(self, Sub, one, cosine_squared);
                let ratio_squared = f(self, Mul, ratio, ratio);
                let bent = f(self, Mul, ratio_squared, sine_squared);
                let rest = f(self, Sub, one, bent);
                let is_reflected = self.compare(Relation::LESS, rest, zero);
                let rest = f(self, Max, rest, zero);
                let root = self.float(Sqrt, format, [rest]);
                let depth = self.float(FloatOp::Fma, format, [ratio, along, root]);
                self.each([incident, normal], |this, [i, n]| {
                    let (on, back) = (f(this, Mul, ratio, i), f(this, Mul, depth, n));
                    let through = f(this, Sub, on, back);
                    this.select(is_reflected, zero, through)
                })
            }
            _ => Err(self.malformed()),
        }
    }
}
