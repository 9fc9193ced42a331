//! Finds which bindings a module reads and writes, and what makes its results depend on the device.

use std::collections::HashSet;

use rspirv::spirv::{Decoration, Op, StorageClass};

use crate::manifest::Binding;
use crate::spirv::binary::{Encoded, Id, Module};
use crate::spirv::ir::{Index, Instruction, Slot};

#[derive(Default)]
pub struct ResourceUsage {
    read: HashSet<Slot>,
    written: HashSet<Slot>,
    /// The images and samplers with which depths are compared.
    compared: HashSet<Slot>,
    pub follows_addresses: bool,
    pub has_atomics: bool,
    pub has_shared_memory: bool,
    /// Whether it computes anything at less than 32 bits of float precision.
    pub low_precision: bool,
}

/// The variable that a pointer or an image leads back to.
fn origin(index: &Index, mut id: Id) -> Option<Id> {
    loop {
        let source = match index.get(id)? {
            Instruction::Variable { .. } => return Some(id),
            Instruction::AccessChain { base, .. }
            | Instruction::InBoundsAccessChain { base, .. } => base,
            Instruction::CopyObject { operand, .. } => operand,
            Instruction::Load {
                result_type,
                pointer,
                ..
            } if index.is(result_type, Op::TypeImage) => pointer,
            _ => return None,
        };
        id = index.is_defined_before(source, id).then_some(source)?;
    }
}

/// Follows each sampled image whose type holds depths back to its variables, through parameters too.
fn compared_slots(index: &Index) -> HashSet<Slot> {
    let holds_depths = |ty| match index.get(ty) {
        Some(Instruction::TypeSampledImage { image_type, .. }) => matches!(
            index.get(image_type),
            Some(Instruction::TypeImage { depth: 1, .. })
        ),
        _ => false,
    };
    let mut pending = Vec::new();
    let mut calls = Vec::new();
    for encoded in index
        .module
        .code()
        .filter(|encoded| encoded.is(Op::SampledImage) || encoded.is(Op::FunctionCall))
    {
        match encoded.decode() {
            Instruction::SampledImage {
                result_type,
                image,
                sampler,
                ..
            } if holds_depths(result_type) => pending.extend([image, sampler]),
            Instruction::FunctionCall {
                function,
                arguments,
                ..
            } => calls.push((function, arguments)),
            _ => {}
        }
    }
    let (mut slots, mut seen) = (HashSet::new(), HashSet::new());
    while let Some(id) = pending.pop() {
        match index.get(id).filter(|_| seen.insert(id)) {
            Some(Instruction::Load { pointer, .. }) => pending.push(index.root_of(pointer)),
            Some(Instruction::CopyObject { operand, .. }) => pending.push(operand),
            Some(Instruction::FunctionParameter { .. }) => {
                for &(function, arguments) in &calls {
                    let start = index
                        .definition(function)
                        .map_or(0, |encoded| encoded.end());
                    let parameters = index
                        .module
                        .between(start..index.module.words().len())
                        .filter(|encoded| encoded.is(Op::FunctionParameter));
                    let passed = arguments
                        .iter()
                        .zip(parameters)
                        .filter(|(_, parameter)| parameter.result() == Some(id));
                    pending.extend(passed.map(|(&argument, _)| index.root_of(argument)));
                }
            }
            _ => slots.extend(index.slot(id)),
        }
    }
    slots
}

impl ResourceUsage {
    pub fn of(module: &Module) -> Self {
        let mut usage = Self::default();
        for encoded in module.globals() {
            match encoded.decode() {
                Instruction::Variable {
                    storage_class: StorageClass::Workgroup,
                    ..
                } => usage.has_shared_memory = true,
                Instruction::TypePointer {
                    storage_class: StorageClass::PhysicalStorageBuffer,
                    ..
                } => {
                    usage.follows_addresses = true;
                }
                Instruction::TypeFloat { width: ..32, .. }
                | Instruction::Decorate {
                    decoration: Decoration::RelaxedPrecision,
                    ..
                } => usage.low_precision = true,
                _ => {}
            }
        }
        let index = Index::new(module);
        module
            .code()
            .for_each(|encoded| usage.note(&index, encoded));
        usage.compared = compared_slots(&index);
        usage
    }

    /// That of two stages in one pipeline. It `reads` a slot if either does, so only what both write counts as written.
    pub fn with(&self, other: &Self) -> Self {
        Self {
            read: &self.read | &other.read,
            written: &self.written & &other.written,
            compared: &self.compared | &other.compared,
            follows_addresses: self.follows_addresses || other.follows_addresses,
            has_atomics: self.has_atomics || other.has_atomics,
            has_shared_memory: self.has_shared_memory || other.has_shared_memory,
            low_precision: self.low_precision || other.low_precision,
        }
    }

    /// Any use that is not plainly a write, or a step towards one, counts as a read.
    fn note<'a>(&mut self, index: &Index<'a>, encoded: Encoded<'a>) {
        use Instruction::*;
        let instruction = encoded.decode();
        self.has_atomics |= instruction.atomic_pointer().is_some();
        let target = match instruction {
            AccessChain { .. } | InBoundsAccessChain { .. } | CopyObject { .. } => return,
            ArrayLength { .. } | ImageQuerySize { .. } => return,
            Load { result_type, .. } if index.is(result_type, Op::TypeImage) => return,
            Store { pointer, .. } | CooperativeMatrixStoreKHR { pointer, .. } => Some(pointer),
            ImageWrite { image, .. } => Some(image),
            _ => None,
        };
        index.each_reference(encoded, |id| {
            let slots = if Some(id) == target {
                &mut self.written
            } else {
                &mut self.read
            };
            slots.extend(origin(index, id).and_then(|variable| index.slot(variable)));
        });
    }

    /// Whether some instruction may write to the binding.
    pub fn may_write(&self, binding: &Binding) -> bool {
        binding.is_writable()
            && (self.written.contains(&binding.slot())
                || (self.has_atomics && self.read.contains(&binding.slot())))
    }

    pub fn compares_depths(&self, slot: Slot) -> bool {
        self.compared.contains(&slot)
    }

    pub fn is_read(&self, slot: Slot) -> bool {
        self.read.contains(&slot)
    }

    pub fn touches(&self, slot: Slot) -> bool {
        self.read.contains(&slot) || self.written.contains(&slot)
    }

    pub fn reads(&self, slot: Slot) -> bool {
        self.read.contains(&slot) || !self.written.contains(&slot)
    }
}
