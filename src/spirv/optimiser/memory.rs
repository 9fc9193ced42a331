//! What a pointer that stays in the code leads to.

use rspirv::spirv::{Decoration, Op, StorageClass};

use super::code::Code;
use crate::spirv::binary::Id;
use crate::spirv::ir::Instruction;

impl Code<'_> {
    /// The variable that a pointer leads into, with its storage class.
    pub fn variable_of(&self, mut pointer: Id) -> Option<(Id, StorageClass)> {
        loop {
            match self.get(pointer)? {
                Instruction::Variable { storage_class, .. } => {
                    return Some((pointer, storage_class));
                }
                Instruction::AccessChain { base, .. }
                | Instruction::InBoundsAccessChain { base, .. }
                    if base < pointer =>
                {
                    pointer = base
                }
                _ => return None,
            }
        }
    }

    /// Whether nothing can change what it points at while the shader runs, unless that is volatile.
    pub fn is_constant_memory(&self, pointer: Id) -> bool {
        match self.variable_of(pointer) {
            Some((
                _,
                StorageClass::PushConstant | StorageClass::UniformConstant | StorageClass::Input,
            )) => true,
            Some((variable, StorageClass::Uniform)) => {
                self.index.pointee(variable).is_some_and(|(_, ty)| {
                    let block = self.index.without_arrays(ty);
                    self.index.is(block, Op::TypeStruct)
                        && self.index.is_decorated(block, None, Decoration::Block)
                })
            }
            _ => false,
        }
    }
}
