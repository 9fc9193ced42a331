//! Finds which bindings a module reads and writes, and what makes its results depend on the device.

use std::collections::HashSet;

use rspirv::spirv::{Decoration, Op, StorageClass};

use crate::spirv::grammar::{self, Operand};
use crate::spirv::{Index, Instruction, Module};

#[derive(Default)]
pub struct Usage {
    /// By set and binding.
    read: HashSet<(u32, u32)>,
    written: HashSet<(u32, u32)>,
    pub follows_addresses: bool,
    pub has_atomics: bool,
    pub has_shared_memory: bool,
    /// Whether it computes anything at less than 32 bits of float precision.
    pub low_precision: bool,
}

/// The variable that a pointer or an image leads back to, and the indexes on the way from it.
pub fn origin(index: &Index, mut id: u32) -> Option<(u32, Vec<u32>)> {
    let mut path = Vec::new();
    let mut before = usize::MAX;
    loop {
        let at = index.definition(id).filter(|at| at.offset < before)?;
        match at.op()? {
            Op::Variable => return Some((id, path)),
            Op::AccessChain | Op::InBoundsAccessChain => {
                drop(path.splice(0..0, at.words_from(3).iter().copied()))
            }
            Op::CopyObject => {}
            Op::Load if index.type_of(id)?.is(Op::TypeImage) => {}
            _ => return None,
        }
        (id, before) = (at.word(2), at.offset);
    }
}

/// The set and binding of a variable.
pub fn slot(index: &Index, variable: u32) -> Option<(u32, u32)> {
    let set = index.decoration(variable, None, Decoration::DescriptorSet).unwrap_or(0);
    Some((set, index.decoration(variable, None, Decoration::Binding)?))
}

impl Usage {
    pub fn of(module: &Module) -> Self {
        let (index, mut usage) = (Index::new(module), Self::default());
        let mut in_function = false;
        for at in module.instructions() {
            in_function |= at.is(Op::Function);
            match at.op() {
                Some(Op::Variable) => usage.has_shared_memory |= at.word(2) == StorageClass::Workgroup as u32,
                Some(Op::TypePointer) => {
                    usage.follows_addresses |= at.word(1) == StorageClass::PhysicalStorageBuffer as u32
                }
                Some(Op::TypeFloat) => usage.low_precision |= at.word(1) < 32,
                Some(Op::Decorate) => {
                    usage.low_precision |= at.word(1) == Decoration::RelaxedPrecision as u32
                }
                _ if in_function => usage.note(&index, &at),
                _ => {}
            }
        }
        usage
    }

    /// Any use that is not plainly a write, or a step towards one, counts as a read.
    fn note(&mut self, index: &Index, at: &Instruction) {
        let Some(entry) = grammar::lookup(at.opcode) else { return };
        self.has_atomics |= entry.opname.starts_with("Atomic");
        match entry.opcode {
            Op::AccessChain
            | Op::InBoundsAccessChain
            | Op::CopyObject
            | Op::ArrayLength
            | Op::ImageQuerySize => return,
            Op::Load if index.definition(at.word(0)).is_some_and(|ty| ty.is(Op::TypeImage)) => return,
            _ => {}
        }
        let writes = matches!(entry.opcode, Op::Store | Op::ImageWrite | Op::CooperativeMatrixStoreKHR);
        index.operands(at, |word, operand| {
            let Operand::Id(_, id) = operand else { return };
            let Some(slot) = origin(index, id).and_then(|(variable, _)| slot(index, variable)) else {
                return;
            };
            if writes && word == 0 { &mut self.written } else { &mut self.read }.insert(slot);
        });
    }

    pub fn reads(&self, set: u32, binding: u32) -> bool {
        self.read.contains(&(set, binding)) || !self.written.contains(&(set, binding))
    }

    pub fn writes(&self, slot: (u32, u32)) -> bool {
        self.written.contains(&slot)
    }
}
