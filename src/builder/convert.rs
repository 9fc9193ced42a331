//! Constants, casts, and putting vectors together and taking them apart.

use rspirv::spirv::Op;

use super::code::Code;
use super::types::Kind;
use super::{Builder, Checked, Operand, Result, Type, Value};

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
                return Err(format!("{} and {to} differ in shape", value.ty));
            }
            code.cast(value, value.ty.holding(to))
        })
    }

    /// The same bits as another type of the same total width.
    #[track_caller]
    pub fn bitcast(&self, value: Value, to: Type) -> Result<Value> {
        self.call("bitcast", |code| {
            let id = code.id_of(value)?;
            let width = |ty: Type| ty.lanes().filter(|_| ty.kind != Kind::Bool)?.checked_mul(ty.bits);
            if width(to).is_none() || width(to) != width(value.ty) {
                return Err(format!("{} and {to} are not numbers of the same total width", value.ty));
            }
            if to == value.ty { Ok(value) } else { code.operation(Op::Bitcast, to, &[id]) }
        })
    }

    /// A vector of these scalars and of the components of these vectors, 2 to 4 in all.
    #[track_caller]
    pub fn vector(&self, parts: &[Value]) -> Result<Value> {
        self.call("vector", |code| {
            let first = parts.first().ok_or("a vector has 2 to 4 components, not 0")?;
            let (mut ids, mut lanes) = (Vec::new(), 0);
            for part in parts {
                lanes += part.ty.lanes().ok_or_else(|| format!("{} cannot be part of a vector", part.ty))?;
                ids.push(code.take(*part, part.ty.holding(first.ty))?.id);
            }
            match (lanes, parts) {
                (1, _) => Err("a vector has 2 to 4 components, not 1".into()),
                (_, [whole]) => Ok(*whole),
                _ => code.operation(Op::CompositeConstruct, first.ty.vector(lanes), &ids),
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
            code.operation(Op::CompositeExtract, vector.ty.scalar(), &[id, component])
        })
    }

    /// A copy of a vector with one component replaced.
    #[track_caller]
    pub fn insert(&self, vector: Value, component: u32, value: impl Into<Operand>) -> Result<Value> {
        let value = value.into();
        self.call("insert", |code| {
            let id = code.with_component(vector, component)?;
            let value = code.take(value, vector.ty.scalar())?;
            code.operation(Op::CompositeInsert, vector.ty, &[value.id, id, component])
        })
    }
}

impl Code {
    fn with_component(&mut self, vector: Value, component: u32) -> Checked<u32> {
        match vector.ty.lanes() {
            Some(lanes @ 2..) if component < lanes => self.id_of(vector),
            _ => Err(format!("{} has no component {component}", vector.ty)),
        }
    }

    pub fn splat(&mut self, ty: Type, value: Value) -> Checked<Value> {
        self.take(value, ty.scalar())?;
        self.type_id(ty)?;
        match ty.lanes() {
            Some(1) => Ok(value),
            lanes => self.operation(Op::CompositeConstruct, ty, &vec![value.id; lanes.unwrap_or(1) as usize]),
        }
    }

    pub fn cast(&mut self, value: Value, to: Type) -> Checked<Value> {
        use Kind::*;
        let (id, from) = (self.id_of(value)?, value.ty);
        let op = match (from.kind, to.kind) {
            _ if from == to => return Ok(value),
            (Bool, _) => {
                let choices = [id, self.take(1, to)?.id, self.take(0, to)?.id];
                return self.operation(Op::Select, to, &choices);
            }
            (kind, Bool) => {
                let (op, zero) =
                    (if kind == Float { Op::FUnordNotEqual } else { Op::INotEqual }, self.take(0, from)?);
                return self.operation(op, to, &[id, zero.id]);
            }
            (Float, Float) => Op::FConvert,
            (Float, Signed) => Op::ConvertFToS,
            (Float, Unsigned) => Op::ConvertFToU,
            (Signed, Float) => Op::ConvertSToF,
            (Unsigned, Float) => Op::ConvertUToF,
            _ if from.bits == to.bits => Op::Bitcast,
            // OpUConvert, which extends with zeros, gives only unsigned types.
            (Unsigned, Signed) if to.bits > from.bits => {
                let wide = self.cast(value, Type { kind: Unsigned, ..to })?;
                return self.cast(wide, to);
            }
            (Unsigned, Unsigned) => Op::UConvert,
            _ => Op::SConvert,
        };
        self.operation(op, to, &[id])
    }
}
