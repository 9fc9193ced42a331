//! The capabilities that 8- and 16-bit types need, which depend on where they are kept and on what is
//! done with them: a storage capability allows only loads, stores and conversions.

use std::collections::{BTreeMap, HashMap};

use rspirv::spirv::{Capability, Decoration, Op, StorageClass};

use crate::manifest::ElementType;
use crate::spirv::binary::{Encoded, Id, Operand};
use crate::spirv::ir::{Index, Instruction, UnaryOp};

/// Which small types a type holds, one bit for each.
type Kinds = u8;
const INT8: Kinds = 1;
const INT16: Kinds = 2;
const FLOAT16: Kinds = 4;
const BOTH_16: Kinds = INT16 | FLOAT16;

/// The capability that allows arithmetic on each small type.
const ARITHMETIC: [(Kinds, Capability); 3] = [
    (INT8, Capability::Int8),
    (INT16, Capability::Int16),
    (FLOAT16, Capability::Float16),
];

/// The capabilities that let 8-bit and 16-bit values be kept in some place.
type Storage = [Option<Capability>; 2];
const NO_STORAGE: Storage = [None; 2];

/// Each capability that small types call for, with the first instruction that does.
pub fn capabilities<'a>(index: &Index<'a>) -> BTreeMap<Capability, Encoded<'a>> {
    use Instruction::*;
    let mut found = BTreeMap::new();
    let kinds = kinds_by_type(index);
    if kinds.is_empty() {
        return found;
    }
    let of_type = |ty: Id| kinds.get(&ty).copied().unwrap_or(0);
    let mut need = |kinds: Kinds, user: Encoded<'a>, [for_8_bits, for_16_bits]: Storage| {
        for (kind, arithmetic) in ARITHMETIC.into_iter().filter(|(kind, _)| kinds & kind != 0) {
            let storage = if kind == INT8 {
                for_8_bits
            } else {
                for_16_bits
            };
            found.entry(storage.unwrap_or(arithmetic)).or_insert(user);
        }
    };
    let is_aggregate = |ty: Id| index.is(ty, Op::TypeStruct) || index.is(ty, Op::TypeArray);
    // The kinds for which some storage capability is needed.
    let mut stored: Kinds = 0;
    for encoded in index
        .module
        .instructions()
        .filter(|encoded| encoded.op().is_some())
    {
        let (class, pointee) = match encoded.decode() {
            Variable { result, .. } => match index.pointee(result) {
                Some(target) => target,
                None => continue,
            },
            TypePointer {
                storage_class: class @ StorageClass::PhysicalStorageBuffer,
                pointee,
                ..
            } => (class, pointee),
            // Storage capabilities allow these, but not for a whole structure or array.
            Load { result_type, .. } if !is_aggregate(result_type) => continue,
            Store { object, .. } if !index.type_of(object).is_some_and(is_aggregate) => continue,
            Unary {
                op: UnaryOp::FConvert | UnaryOp::UConvert | UnaryOp::SConvert,
                ..
            }
            | CopyObject { .. } => continue,
            Name { .. } | Decorate { .. } | EntryPoint { .. } | TypePointer { .. } => continue,
            TypeCooperativeMatrixKHR { component_type, .. } => {
                need(of_type(component_type), encoded, NO_STORAGE);
                continue;
            }
            _ => {
                let mut used = 0;
                index.each_operand(encoded, |operand| match operand {
                    Operand::ResultType(ty) => used |= of_type(ty),
                    Operand::Id(_, id) => used |= index.type_of(id).map_or(0, of_type),
                    _ => {}
                });
                need(used, encoded, NO_STORAGE);
                continue;
            }
        };
        let held = of_type(pointee);
        let storage = storage_capabilities(index, class, pointee);
        need(held, encoded, storage);
        for (width, capability) in [INT8, BOTH_16].into_iter().zip(storage) {
            if held & width != 0 && capability.is_some() {
                stored |= width;
            }
        }
    }
    // Even to declare the type takes one capability or the other.
    let declarable = index
        .module
        .capabilities()
        .flatten()
        .fold(stored, |kinds, declared| kinds | allows_declaring(declared));
    for encoded in index
        .module
        .globals()
        .filter(|encoded| encoded.is(Op::TypeInt) || encoded.is(Op::TypeFloat))
    {
        need(
            encoded.result().map_or(0, of_type) & !declarable,
            encoded,
            NO_STORAGE,
        );
    }
    found
}

fn allows_declaring(capability: Capability) -> Kinds {
    use Capability::*;
    match capability {
        StorageBuffer8BitAccess | UniformAndStorageBuffer8BitAccess | StoragePushConstant8 => INT8,
        StorageBuffer16BitAccess
        | UniformAndStorageBuffer16BitAccess
        | StoragePushConstant16
        | StorageInputOutput16 => BOTH_16,
        _ => 0,
    }
}

fn kinds_by_type(index: &Index) -> HashMap<Id, Kinds> {
    let mut kinds = HashMap::new();
    for encoded in index
        .module
        .globals()
        .filter(|encoded| encoded.op().is_some_and(Op::is_type))
    {
        let Some(ty) = encoded.result() else { continue };
        let inner = |ty: &Id| kinds.get(ty).copied().unwrap_or(0);
        let held = match encoded.decode() {
            Instruction::TypeInt { .. } | Instruction::TypeFloat { .. } => {
                match index.element_type(ty) {
                    ElementType::Int8 | ElementType::Uint8 => INT8,
                    ElementType::Int16 | ElementType::Uint16 => INT16,
                    ElementType::Float16 => FLOAT16,
                    _ => 0,
                }
            }
            Instruction::TypeStruct { member_types, .. } => member_types
                .iter()
                .fold(0, |held, member| held | inner(member)),
            _ => index.inner_type(ty).as_ref().map_or(0, inner),
        };
        if held != 0 {
            kinds.insert(ty, held);
        }
    }
    kinds
}

fn storage_capabilities(index: &Index, class: StorageClass, pointee: Id) -> Storage {
    use Capability::*;
    let decorated =
        |decoration| index.is_decorated(index.without_arrays(pointee), None, decoration);
    match class {
        StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer => [
            Some(StorageBuffer8BitAccess),
            Some(StorageBuffer16BitAccess),
        ],
        StorageClass::Uniform if decorated(Decoration::BufferBlock) => [
            Some(UniformAndStorageBuffer8BitAccess),
            Some(StorageBuffer16BitAccess),
        ],
        StorageClass::Uniform => [
            Some(UniformAndStorageBuffer8BitAccess),
            Some(UniformAndStorageBuffer16BitAccess),
        ],
        StorageClass::PushConstant => [Some(StoragePushConstant8), Some(StoragePushConstant16)],
        StorageClass::Input | StorageClass::Output => [None, Some(StorageInputOutput16)],
        StorageClass::Workgroup if decorated(Decoration::Block) => [
            Some(WorkgroupMemoryExplicitLayout8BitAccessKHR),
            Some(WorkgroupMemoryExplicitLayout16BitAccessKHR),
        ],
        _ => NO_STORAGE,
    }
}
