//! What a pointer that stays in the code leads to.

use rspirv::spirv::{Op, StorageClass};

use super::shapes::Shape;
use super::tree::OpKey;
use super::values::Ssa;
use crate::spirv::binary::{Encoded, Id};
use crate::spirv::ir::Instruction;
use crate::spirv::optimiser::effects::is_plain;

impl Ssa<'_> {
    pub fn storage_class(&self, pointer: Id) -> Option<StorageClass> {
        match self.shape_of(pointer) {
            Shape::Pointer { class, .. } => Some(class),
            _ => None,
        }
    }

    pub fn pointee(&self, pointer: Id) -> Option<Id> {
        match self.shape_of(pointer) {
            Shape::Pointer { pointee, .. } => Some(pointee),
            _ => None,
        }
    }

    /// Gives the base and the indexes of a pointer that an access chain makes.
    pub fn access_chain(&self, pointer: Id) -> Option<(Id, &[Id])> {
        let is_chain = |it: &Encoded| it.is(Op::AccessChain) || it.is(Op::InBoundsAccessChain);
        match self.definition(pointer).filter(is_chain)?.decode() {
            Instruction::AccessChain { base, indexes, .. }
            | Instruction::InBoundsAccessChain { base, indexes, .. } => Some((base, indexes)),
            _ => None,
        }
    }

    /// Gives the base and the indexes of one access chain that leads on from `pointer` by `indexes`.
    pub fn joined_chain(&self, pointer: Id, indexes: &[Id]) -> (Id, Vec<Id>) {
        let (base, earlier) = self.access_chain(pointer).unwrap_or((pointer, &[]));
        (base, [earlier, indexes].concat())
    }

    /// Gives the variable that a pointer leads into.
    pub fn variable_of(&self, mut pointer: Id) -> Option<Id> {
        // An instruction comes after its operands, so the ids fall and this ends.
        while let Some((base, _)) = self.access_chain(pointer).filter(|it| it.0 < pointer) {
            pointer = base;
        }
        let variable = self.resolved(pointer);
        self.definition(variable)?
            .is(Op::Variable)
            .then_some(variable)
    }

    /// Gives the pointer and the value of a store that asks for nothing of the memory model.
    pub fn plain_store(&self, op: OpKey) -> Option<(Id, Id)> {
        match Some(self.encoded(op))
            .filter(|it| it.is(Op::Store))?
            .decode()
        {
            Instruction::Store {
                pointer,
                object,
                memory_access,
                ..
            } if is_plain(memory_access) => Some((self.resolved(pointer), self.resolved(object))),
            _ => None,
        }
    }
}
