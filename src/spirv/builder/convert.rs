//! Constants, casts, and putting vectors together and taking them apart.

use super::code::Code;
use super::error::Result;
use super::kernel::Builder;
use super::refusal::{Checked, Refusal};
use super::types::{Kind, Type};
use super::values::{Operand, Value};
use crate::spirv::binary::Id;
use crate::spirv::ir::{BinaryOp, Instruction, UnaryOp};

impl Builder {
    /// The constant of `ty` with `number` in every component. Asking again gives the same value.
    #[track_caller]
    pub fn constant(&self, ty: Type, number: impl Into<Operand>) -> Result<Value> {
        let number = number.into();
        self.call("constant", |code| code.constant(ty, number.bits_as(ty)?))
    }

    /// Converts each component, as Rust's `as` does, except that a float outside an integer's range gives
    /// any value. A number is true when it is not 0. The shape stays: `to` is a scalar, or has it too.
    #[track_caller]
    pub fn cast(&self, value: Value, to: Type) -> Result<Value> {
        self.call("cast", |code| {
            if to.lanes() != Some(1) && to.shape != value.ty.shape {
                return Err(Refusal::DifferentShapes(value.ty, to));
            }
            code.cast(value, value.ty.holding(to))
        })
    }

    /// The same bits as another type of the same total width.
    #[track_caller]
    pub fn bitcast(&self, value: Value, to: Type) -> Result<Value> {
        self.call("bitcast", |code| {
            let id = code.id_of(value)?;
            let width = |ty: Type| {
                ty.lanes()
                    .filter(|_| ty.kind != Kind::Bool)?
                    .checked_mul(ty.bits)
            };
            if width(to).is_none() || width(to) != width(value.ty) {
                return Err(Refusal::DifferentWidths(value.ty, to));
            }
            if to == value.ty {
                Ok(value)
            } else {
                code.unary(UnaryOp::Bitcast, to, id)
            }
        })
    }

    /// A vector of these scalars and of the components of these vectors, 2 to 4 in all.
    #[track_caller]
    pub fn vector(&self, parts: &[Value]) -> Result<Value> {
        self.call("vector", |code| {
            let first = parts.first().ok_or(Refusal::VectorLength(0))?;
            let (mut ids, mut lanes) = (Vec::new(), 0);
            for part in parts {
                lanes += part.ty.lanes().ok_or(Refusal::NotAComponent(part.ty))?;
                ids.push(code.take(*part, part.ty.holding(first.ty))?.id);
            }
            match (lanes, parts) {
                (1, _) => Err(Refusal::VectorLength(1)),
                (_, [whole]) => Ok(*whole),
                _ => code.construct(first.ty.vector(lanes), &ids),
            }
        })
    }

    /// The vector or matrix of `ty` with the scalar `value` in every component.
    #[track_caller]
    pub fn splat(&self, ty: Type, value: Value) -> Result<Value> {
        self.call("splat", |code| code.splat(ty, value))
    }

    /// One component of a vector.
    #[track_caller]
    pub fn extract(&self, vector: Value, component: u32) -> Result<Value> {
        self.call("extract", |code| {
            let id = code.with_component(vector, component)?;
            code.extract(vector.ty.scalar(), id, component)
        })
    }

    /// A copy of a vector with one component replaced.
    #[track_caller]
    pub fn insert(
        &self,
        vector: Value,
        component: u32,
        value: impl Into<Operand>,
    ) -> Result<Value> {
        let value = value.into();
        self.call("insert", |code| {
            let composite = code.with_component(vector, component)?;
            let object = code.take(value, vector.ty.scalar())?.id;
            let indexes = &[component];
            code.operation(vector.ty, |result_type, result| {
                Instruction::CompositeInsert {
                    result_type,
                    result,
                    object,
                    composite,
                    indexes,
                }
            })
        })
    }
}

impl Code {
    fn construct(&mut self, ty: Type, constituents: &[Id]) -> Checked<Value> {
        self.operation(ty, |result_type, result| Instruction::CompositeConstruct {
            result_type,
            result,
            constituents,
        })
    }

    fn with_component(&mut self, vector: Value, component: u32) -> Checked<Id> {
        match vector.ty.lanes() {
            Some(lanes @ 2..) if component < lanes => self.id_of(vector),
            _ => Err(Refusal::NoComponent(vector.ty, component)),
        }
    }

    pub fn splat(&mut self, ty: Type, value: Value) -> Checked<Value> {
        self.take(value, ty.scalar())?;
        self.type_id(ty)?;
        match ty.lanes() {
            Some(1) => Ok(value),
            lanes => self.construct(ty, &vec![value.id; lanes.unwrap_or(1) as usize]),
        }
    }

    pub fn cast(&mut self, value: Value, to: Type) -> Checked<Value> {
        use Kind::*;
        let (id, from) = (self.id_of(value)?, value.ty);
        let op = match (from.kind, to.kind) {
            _ if from == to => return Ok(value),
            (Bool, _) => {
                let choices = [self.take(1, to)?.id, self.take(0, to)?.id];
                return self.select(to, id, choices);
            }
            (kind, Bool) => {
                let op = if kind == Float {
                    BinaryOp::FUnordNotEqual
                } else {
                    BinaryOp::INotEqual
                };
                let zero = self.take(0, from)?;
                return self.binary(op, to, [id, zero.id]);
            }
            (Float, Float) => UnaryOp::FConvert,
            (Float, Signed) => UnaryOp::ConvertFToS,
            (Float, Unsigned) => UnaryOp::ConvertFToU,
            (Signed, Float) => UnaryOp::ConvertSToF,
            (Unsigned, Float) => UnaryOp::ConvertUToF,
            _ if from.bits == to.bits => UnaryOp::Bitcast,
            // OpUConvert, which extends with zeros, gives only unsigned types.
            (Unsigned, Signed) if to.bits > from.bits => {
                let wide = self.cast(
                    value,
                    Type {
                        kind: Unsigned,
                        ..to
                    },
                )?;
                return self.cast(wide, to);
            }
            (Unsigned, Unsigned) => UnaryOp::UConvert,
            _ => UnaryOp::SConvert,
        };
        self.unary(op, to, id)
    }
}
