//! Lowers the functions of GLSL.std.450.

use rspirv::spirv::GlslStd450Op as Function;

use super::lowering::{Lowering, Result};
use super::packing::Normalised;
use super::steps::{Action, Register};
use crate::devices::simulator::number::{
    Bounded, Float, FloatOp, IntegerOp, Operation, Primitive, Relation,
};
use crate::spirv::binary::Id;

fn on_floats(function: Function) -> Option<FloatOp> {
    macro_rules! same_names {
        ($($name:ident)*) => {
            match function {
                $(Function::$name => FloatOp::$name,)*
                Function::FSign => FloatOp::Sign,
                Function::FMin | Function::NMin => FloatOp::Min,
                Function::FMax | Function::NMax => FloatOp::Max,
                _ => return None,
            }
        };
    }
    Some(same_names!(
        Round RoundEven Trunc Floor Ceil Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh
        Atan2 Pow Exp Log Exp2 Log2 Sqrt InverseSqrt Fma
    ))
}

fn on_integers(function: Function) -> Option<IntegerOp> {
    Some(match function {
        Function::UMin => IntegerOp::UMin,
        Function::UMax => IntegerOp::UMax,
        Function::SMin => IntegerOp::SMin,
        Function::SMax => IntegerOp::SMax,
        Function::FindILsb => IntegerOp::LowestBit,
        Function::FindSMsb => IntegerOp::SHighestBit,
        Function::FindUMsb => IntegerOp::UHighestBit,
        _ => return None,
    })
}

impl Lowering<'_> {
    pub fn glsl(&mut self, function: Function, ty: Id, operands: &[Id]) -> Result<Vec<Register>> {
        let operation = match (on_floats(function), on_integers(function)) {
            (Some(op), _) => Operation::Float(op, self.rounding(ty)?),
            (_, Some(op)) => Operation::Integer(op, self.primitive(ty)?.bits()),
            _ if function == Function::FAbs => Operation::Absolute,
            _ => return self.glsl_on_bits(function, ty, operands),
        };
        match *operands {
            [a] => self.mapped(operation, [a]),
            [a, b] => self.mapped(operation, [a, b]),
            [a, b, c] => self.mapped(operation, [a, b, c]),
            _ => Err(self.malformed()),
        }
    }

    /// The functions that take or give integers, or that give two results.
    fn glsl_on_bits(
        &mut self,
        function: Function,
        ty: Id,
        operands: &[Id],
    ) -> Result<Vec<Register>> {
        use Function::*;
        use IntegerOp::{Mul, SMax, SMin, UMax, UMin};
        let form = |bits, is_signed| Normalised { bits, is_signed };
        let (half, word) = (Primitive::Float(Float::Half), Primitive::WORD);
        match (function, operands) {
            (PackSnorm4x8, &[a]) => self.pack_normalised(a, form(8, true)),
            (PackUnorm4x8, &[a]) => self.pack_normalised(a, form(8, false)),
            (PackSnorm2x16, &[a]) => self.pack_normalised(a, form(16, true)),
            (PackUnorm2x16, &[a]) => self.pack_normalised(a, form(16, false)),
            (UnpackSnorm4x8, &[a]) => self.unpack_normalised(a, form(8, true)),
            (UnpackUnorm4x8, &[a]) => self.unpack_normalised(a, form(8, false)),
            (UnpackSnorm2x16, &[a]) => self.unpack_normalised(a, form(16, true)),
            (UnpackUnorm2x16, &[a]) => self.unpack_normalised(a, form(16, false)),
            (PackDouble2x32 | UnpackDouble2x32, &[a]) => self.bitcast(ty, a),
            (PackHalf2x16, &[a]) => self.scalars(a).map(|a| self.recast(&a, half, word)),
            (UnpackHalf2x16, &[a]) => self.scalars(a).map(|a| self.recast(&a, word, half)),
            (SAbs | SSign, &[a]) => {
                let bits = self.primitive(ty)?.bits();
                self.each([a], |this, [a]| {
                    if function == SAbs {
                        let negated = this.with_constant(Mul, bits, a, u64::MAX);
                        return this.integer(SMax, bits, [a, negated]);
                    }
                    let at_most_one = this.with_constant(SMin, bits, a, 1);
                    this.with_constant(SMax, bits, at_most_one, u64::MAX)
                })
            }
            (UClamp | SClamp, &[a, least, most]) => {
                let bits = self.primitive(ty)?.bits();
                let (max, min) = if function == UClamp {
                    (UMax, UMin)
                } else {
                    (SMax, SMin)
                };
                self.each([a, least, most], |this, [a, least, most]| {
                    let a = this.bounded(
                        Bounded::IntegerClamp {
                            bits,
                            is_signed: function == SClamp,
                        },
                        [a, least, most],
                    );
                    let raised = this.integer(max, bits, [a, least]);
                    this.integer(min, bits, [raised, most])
                })
            }
            (ModfStruct | FrexpStruct, &[a]) => {
                Ok(self.two_parts(function == ModfStruct, a)?.concat())
            }
            (Modf | Frexp, &[a, second]) => {
                let [first, rest] = self.two_parts(function == Modf, a)?;
                let pointer = self.pointer(second)?;
                self.store(&pointer, &rest).map(|()| first)
            }
            (InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset, &[input, ..]) => {
                self.interpolate_at(function, ty, input, operands.get(1).copied())
            }
            _ => self.glsl_formula(function, self.rounding(ty)?, operands),
        }
    }

    /// The value, which is undefined if its bounds are in the wrong order.
    fn bounded(&mut self, function: Bounded, [value, low, high]: [Register; 3]) -> Register {
        let check = Operation::Bounds(function);
        match [low, high].map(|bound| self.constant_in(bound)) {
            [Some(low), Some(high)] if !check.apply([0, low, high]).1 => value,
            _ => self.make(Action::Compute(check), &[value, low, high]),
        }
    }

    /// The fraction and the whole part, or else the significand and the exponent.
    fn two_parts(&mut self, is_modf: bool, operand: Id) -> Result<[Vec<Register>; 2]> {
        let (mut first, mut second) = (Vec::new(), Vec::new());
        for &a in self.scalars(operand)?.iter() {
            if is_modf {
                let whole = self.float(FloatOp::Trunc, Float::Double, [a]);
                first.push(self.float(FloatOp::Sub, Float::Double, [a, whole]));
                second.push(whole);
            } else {
                let exponent = self.float(FloatOp::Exponent, Float::Double, [a]);
                let to_word = Operation::ToInteger {
                    to: 32,
                    is_signed: true,
                };
                first.push(self.float(FloatOp::Significand, Float::Double, [a]));
                second.push(self.compute(to_word, [exponent]));
            }
        }
        Ok([first, second])
    }

    /// The functions that GLSL defines by a formula.
    fn glsl_formula(
        &mut self,
        function: Function,
        format: Float,
        operands: &[Id],
    ) -> Result<Vec<Register>> {
        use FloatOp::{Add, Div, Max, Min, Mul, Sub};
        let f = |this: &mut Self, op: FloatOp, a, b| this.float(op, format, [a, b]);
        let clamp = |this: &mut Self, [a, least, most]: [Register; 3]| {
            let raised = f(this, Max, a, least);
            f(this, Min, raised, most)
        };
        let [zero, one] = [0.0, 1.0].map(|value| self.real(value));
        match (function, operands) {
            (Function::Fract, &[a]) => self.each([a], |this, [a]| {
                let whole = this.float(FloatOp::Floor, format, [a]);
                f(this, Sub, a, whole)
            }),
            (Function::Radians | Function::Degrees, &[a]) => {
                let op = if function == Function::Radians {
                    Mul
                } else {
                    Div
                };
                let degree = self.real(std::f64::consts::PI / 180.0);
                self.each([a], |this, [a]| f(this, op, a, degree))
            }
            (Function::FClamp | Function::NClamp, &[a, least, most]) => {
                self.each([a, least, most], |this, [a, least, most]| {
                    let a = this.bounded(Bounded::Clamp, [a, least, most]);
                    clamp(this, [a, least, most])
                })
            }
            (Function::FMix, &[from, to, share]) => {
                self.each([from, to, share], |this, [from, to, share]| {
                    let rest = f(this, Sub, one, share);
                    let (from, to) = (f(this, Mul, from, rest), f(this, Mul, to, share));
                    f(this, Add, from, to)
                })
            }
            (Function::Step, &[edge, a]) => self.each([edge, a], |this, [edge, a]| {
                let is_below = this.compare(Relation::LESS, a, edge);
                this.select(is_below, zero, one)
            }),
            (Function::SmoothStep, &[low, high, a]) => {
                let [three, minus_two] = [3.0, -2.0].map(|value| self.real(value));
                self.each([low, high, a], |this, [low, high, a]| {
                    let a = this.bounded(Bounded::SmoothStep, [a, low, high]);
                    let (along, range) = (f(this, Sub, a, low), f(this, Sub, high, low));
                    let share = f(this, Div, along, range);
                    let share = clamp(this, [share, zero, one]);
                    let slope = this.float(FloatOp::Fma, format, [minus_two, share, three]);
                    let square = f(this, Mul, share, share);
                    f(this, Mul, square, slope)
                })
            }
            (Function::Ldexp, &[a, exponent]) => {
                let to_float = Operation::ToFloat {
                    from: self.primitive_of(exponent)?.bits(),
                    to: Float::Double,
                    is_signed: true,
                };
                self.each([a, exponent], |this, [a, exponent]| {
                    let exponent = this.compute(to_float, [exponent]);
                    f(this, FloatOp::Ldexp, a, exponent)
                })
            }
            _ => self.geometry(function, format, operands),
        }
    }
}
