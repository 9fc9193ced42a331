//! Reads the constants that no specialisation can change, and makes new ones.

use rspirv::spirv::{Capability, Op};

use super::shapes::Number;
use super::values::{Content, Declaration, Ssa};
use crate::spirv::binary::Id;
use crate::spirv::ir::{Instruction, Integer};

impl Ssa<'_> {
    pub fn is_constant(&self, id: Id) -> bool {
        matches!(self.content(id), Content::Scalar(_) | Content::Composite)
    }

    pub fn is_undefined(&self, id: Id) -> bool {
        self.content(id) == Content::Undefined
    }

    /// Gives the value of an index that is a constant below `count`.
    pub fn index_below(&self, index: Id, count: u32) -> Option<u32> {
        let position = self.scalar(index)?.unsigned();
        (position < u64::from(count)).then_some(position as u32)
    }

    /// Gives the bits of one component of a constant vector. A scalar stands for each component.
    pub fn component(&self, id: Id, position: u32) -> Option<Integer> {
        match self.content(id) {
            Content::Scalar(value) => Some(value),
            Content::Composite if self.shape_of(id).is_vector() => match self.get(id)? {
                Instruction::ConstantComposite { constituents, .. } => {
                    self.scalar(*constituents.get(position as usize)?)
                }
                _ => Some(Integer::new(0, self.number(self.type_of(id)?)?.width())),
            },
            _ => None,
        }
    }

    /// Gives the bits of a scalar, or those that all the components of a vector have.
    pub fn common_component(&self, id: Id) -> Option<Integer> {
        let first = self.component(id, 0)?;
        let mut others = 1..self.component_count(id)?;
        others
            .all(|position| self.component(id, position) == Some(first))
            .then_some(first)
    }

    pub fn is_null(&self, id: Id) -> bool {
        self.definition(id)
            .is_some_and(|it| it.is(Op::ConstantNull))
    }

    pub fn undefined(&mut self, ty: Id) -> Id {
        self.declare(
            Declaration::Undefined { ty },
            Content::Undefined,
            |result| Instruction::Undef {
                result_type: ty,
                result,
            },
        )
    }

    pub fn boolean(&mut self, value: bool) -> Id {
        let ty = self.boolean_type();
        self.declare_scalar(ty, Number::Boolean, value.into())
    }

    pub fn uint(&mut self, value: u32) -> Id {
        let ty = self.uint_type();
        let number = Number::Integer {
            width: 32,
            is_signed: false,
        };
        self.declare_scalar(ty, number, value.into())
    }

    /// A module that only stores the types of 8 and 16 bits may not have constants of them.
    fn may_have_constants(&self, number: Number) -> bool {
        let needed = match number {
            Number::Integer { width: 8, .. } => Capability::Int8,
            Number::Integer { width: 16, .. } => Capability::Int16,
            Number::Float { width: 16 } => Capability::Float16,
            _ => return true,
        };
        self.small_arithmetic.contains(&needed)
    }

    /// Makes a constant scalar or vector, whose components have the bits that `component` gives for their positions.
    pub fn constant(
        &mut self,
        ty: Id,
        component: impl Fn(&Self, u32) -> Option<u64>,
    ) -> Option<Id> {
        let (scalar_type, count) = self.components(ty)?;
        let number = self.number(ty).filter(|&it| self.may_have_constants(it))?;
        if scalar_type == ty {
            let bits = component(self, 0)?;
            return Some(self.declare_scalar(ty, number, bits));
        }
        let all = (0..count).map(|position| component(self, position));
        let all = all.collect::<Option<Vec<_>>>()?.into_iter();
        let parts = Vec::from_iter(all.map(|bits| self.declare_scalar(scalar_type, number, bits)));
        Some(self.constant_composite(ty, &parts))
    }

    pub fn constant_composite(&mut self, ty: Id, parts: &[Id]) -> Id {
        let declaration = Declaration::Composite {
            ty,
            parts: parts.to_vec(),
        };
        self.declare(declaration, Content::Composite, |result| {
            Instruction::ConstantComposite {
                result_type: ty,
                result,
                constituents: parts,
            }
        })
    }

    fn declare_scalar(&mut self, result_type: Id, number: Number, bits: u64) -> Id {
        let value = Integer::new(bits, number.width());
        let declaration = Declaration::Scalar {
            ty: result_type,
            bits: value.unsigned(),
        };
        // The sign of a narrow integer fills the rest of its word.
        let extended = match number {
            Number::Integer {
                is_signed: true, ..
            } => value.signed() as u64,
            _ => value.unsigned(),
        };
        let words = [extended as u32, (extended >> 32) as u32];
        self.declare(declaration, Content::Scalar(value), |result| match number {
            Number::Boolean if extended == 0 => Instruction::ConstantFalse {
                result_type,
                result,
            },
            Number::Boolean => Instruction::ConstantTrue {
                result_type,
                result,
            },
            _ => Instruction::Constant {
                result_type,
                result,
                value: &words[..number.width().div_ceil(32) as usize],
            },
        })
    }
}
