//! Questions about the types of values, and the types that the optimiser adds to a module.

use rspirv::spirv::StorageClass;

use super::shapes::{Number, Shape};
use super::values::{Content, Declaration, Ssa};
use crate::spirv::binary::Id;
use crate::spirv::ir::Instruction;

fn whole_type(shape: Shape) -> Content {
    Content::Type { shape, leaves: 0 }
}

impl<'a> Ssa<'a> {
    pub fn shape_of(&self, value: Id) -> Shape<'a> {
        self.type_of(value)
            .map_or(Shape::Opaque, |ty| self.shape(ty))
    }

    /// Gives the type of a vector's components, and how many there are. A scalar counts as one component.
    pub fn components(&self, ty: Id) -> Option<(Id, u32)> {
        match self.shape(ty) {
            Shape::Vector { component, count } => Some((component, count)),
            Shape::Scalar(_) => Some((ty, 1)),
            _ => None,
        }
    }

    /// Gives the number of components of a value that is a scalar or a vector.
    pub fn component_count(&self, value: Id) -> Option<u32> {
        Some(self.components(self.type_of(value)?)?.1)
    }

    /// Gives the kind of a scalar type, or of a vector type's components.
    pub fn number(&self, ty: Id) -> Option<Number> {
        match self.shape(self.components(ty)?.0) {
            Shape::Scalar(number) => number,
            _ => None,
        }
    }

    /// Gives the type of the part of a composite that `path` leads to.
    pub fn type_along(&self, ty: Id, path: &[u32]) -> Option<Id> {
        path.iter()
            .try_fold(ty, |outer, &position| self.shape(outer).part(position))
    }

    pub fn boolean_type(&mut self) -> Id {
        let content = whole_type(Shape::Scalar(Some(Number::Boolean)));
        self.declare(Declaration::Boolean, content, |result| {
            Instruction::TypeBool { result }
        })
    }

    pub fn uint_type(&mut self) -> Id {
        let number = Number::Integer {
            width: 32,
            is_signed: false,
        };
        let content = whole_type(Shape::Scalar(Some(number)));
        self.declare(Declaration::Uint, content, |result| Instruction::TypeInt {
            result,
            width: 32,
            signedness: 0,
        })
    }

    pub fn pointer_type(&mut self, class: StorageClass, pointee: Id) -> Id {
        let content = whole_type(Shape::Pointer { class, pointee });
        self.declare(Declaration::Pointer { class, pointee }, content, |result| {
            Instruction::TypePointer {
                result,
                storage_class: class,
                pointee,
            }
        })
    }
}
