//! Finds the instruction that defines an id.

use super::instruction_set::Instruction;
use crate::spirv::binary::{Encoded, Id, Module};

pub struct Definitions<'a> {
    module: &'a Module,
    /// By id; 0 for an id that nothing defines.
    offsets: Vec<u32>,
}

impl<'a> Definitions<'a> {
    pub fn of(module: &'a Module) -> Self {
        let mut offsets = vec![0; module.header().bound as usize];
        for encoded in module.instructions() {
            if let Some(slot) = encoded.result().and_then(|id| offsets.get_mut(id.index())) {
                *slot = encoded.offset as u32;
            }
        }
        Self { module, offsets }
    }

    pub fn encoded(&self, id: Id) -> Option<Encoded<'a>> {
        let offset = *self.offsets.get(id.index())?;
        (offset != 0).then(|| self.module.instruction_at(offset as usize))
    }

    pub fn get(&self, id: Id) -> Option<Instruction<'a>> {
        self.encoded(id).map(Encoded::decode)
    }

    pub fn type_of(&self, value: Id) -> Option<Id> {
        self.encoded(value)?.result_type()
    }

    /// The bits in a scalar type of numbers.
    pub fn width(&self, ty: Id) -> Option<u32> {
        match self.get(ty)? {
            Instruction::TypeInt { width, .. } | Instruction::TypeFloat { width, .. } => {
                Some(width)
            }
            _ => None,
        }
    }
}
