//! The capabilities that 8- and 16-bit types need, which depend on where they are kept and on what is
//! done with them: a storage capability allows only loads, stores and conversions.

use std::collections::{BTreeMap, HashMap};

use rspirv::spirv::{Capability, Decoration, Op, StorageClass};

use super::grammar::Operand;
use super::{Index, Instruction};
use crate::manifest::ElementType;

/// The capability that allows arithmetic on each small type, in the order of the bits of [`Kinds`].
const ARITHMETIC: [Capability; 3] = [Capability::Int8, Capability::Int16, Capability::Float16];

/// Which small types a type holds, one bit for each entry of [`ARITHMETIC`].
type Kinds = u8;

/// Each capability that small types call for, with the first instruction that does.
pub fn capabilities<'a>(index: &Index<'a>) -> BTreeMap<Capability, Instruction<'a>> {
    let mut found = BTreeMap::new();
    let kinds = kinds_by_type(index);
    if kinds.is_empty() {
        return found;
    }
    let of_type = |id: u32| kinds.get(&id).copied().unwrap_or(0);
    let mut need = |kinds: Kinds, at: Instruction<'a>, storage: [Option<Capability>; 2]| {
        for (bit, arithmetic) in ARITHMETIC.into_iter().enumerate().filter(|(bit, _)| kinds & 1 << bit != 0) {
            found.entry(storage[bit.min(1)].unwrap_or(arithmetic)).or_insert(at);
        }
    };
    // Bit 0: an 8-bit storage capability is needed. Bits 1 and 2: a 16-bit one is.
    let mut stored: Kinds = 0;
    for at in index.module.instructions() {
        match at.op() {
            None | Some(Op::Load | Op::Store | Op::CopyObject) if !moves_aggregate(index, &at) => {}
            Some(Op::FConvert | Op::UConvert | Op::SConvert | Op::Name | Op::Decorate | Op::EntryPoint) => {}
            Some(Op::TypePointer) if at.word(1) != StorageClass::PhysicalStorageBuffer as u32 => {}
            Some(op @ (Op::Variable | Op::TypePointer)) => {
                let pointer = if op == Op::Variable { index.type_of(at.word(1)) } else { Some(&at) };
                let Some(pointer) = pointer else { continue };
                let (held, storage) = (of_type(pointer.word(2)), storage_capabilities(index, pointer));
                need(held, at, storage);
                stored |= u8::from(held & 1 != 0 && storage[0].is_some());
                stored |= 6 * u8::from(held & 6 != 0 && storage[1].is_some());
            }
            Some(Op::TypeCooperativeMatrixKHR) => need(of_type(at.word(1)), at, [None; 2]),
            _ => {
                let mut used = 0;
                index.operands(&at, |_, operand| match operand {
                    Operand::ResultType(ty) => used |= of_type(ty),
                    Operand::Id(_, id) => used |= index.type_of(id).map_or(0, |ty| of_type(ty.word(0))),
                    _ => {}
                });
                need(used, at, [None; 2]);
            }
        }
    }
    // Even to declare the type takes one capability or the other.
    for at in index.globals().filter(|at| at.is(Op::TypeInt) || at.is(Op::TypeFloat)) {
        let declared = index.globals().take_while(|at| at.is(Op::Capability));
        let allowed = declared.fold(stored, |allowed, at| allowed | allows_declaring(at.word(0)));
        need(of_type(at.word(0)) & !allowed, at, [None; 2]);
    }
    found
}

fn allows_declaring(capability: u32) -> Kinds {
    use Capability::*;
    match Capability::from_u32(capability) {
        Some(StorageBuffer8BitAccess | UniformAndStorageBuffer8BitAccess | StoragePushConstant8) => 1,
        Some(
            StorageBuffer16BitAccess
            | UniformAndStorageBuffer16BitAccess
            | StoragePushConstant16
            | StorageInputOutput16,
        ) => 6,
        _ => 0,
    }
}

/// Whether `at` loads or stores a whole structure or array, which storage capabilities do not allow.
fn moves_aggregate(index: &Index, at: &Instruction) -> bool {
    let value = at.word(1);
    (at.is(Op::Load) || at.is(Op::Store))
        && index.type_of(value).is_some_and(|ty| ty.is(Op::TypeStruct) || ty.is(Op::TypeArray))
}

fn kinds_by_type(index: &Index) -> HashMap<u32, Kinds> {
    let mut kinds = HashMap::new();
    for at in index.globals() {
        let inner = |id: &u32| kinds.get(id).copied().unwrap_or(0);
        let held = match at.op() {
            Some(Op::TypeInt | Op::TypeFloat) => match index.element_type(&at) {
                ElementType::Int8 | ElementType::Uint8 => 1,
                ElementType::Int16 | ElementType::Uint16 => 2,
                ElementType::Float16 => 4,
                _ => 0,
            },
            Some(Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray) => {
                inner(&at.word(1))
            }
            Some(Op::TypeStruct) => at.words_from(1).iter().fold(0, |held, member| held | inner(member)),
            _ => 0,
        };
        if held != 0 {
            kinds.insert(at.word(0), held);
        }
    }
    kinds
}

/// The capabilities that let 8-bit and 16-bit values be kept behind `pointer`.
fn storage_capabilities(index: &Index, pointer: &Instruction) -> [Option<Capability>; 2] {
    use Capability::*;
    let block = index.definition(pointer.word(2)).map_or(0, |ty| index.without_arrays(ty).word(0));
    let decorated = |decoration| index.decoration(block, None, decoration).is_some();
    match StorageClass::from_u32(pointer.word(1)) {
        Some(StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer) => {
            [Some(StorageBuffer8BitAccess), Some(StorageBuffer16BitAccess)]
        }
        Some(StorageClass::Uniform) if decorated(Decoration::BufferBlock) => {
            [Some(UniformAndStorageBuffer8BitAccess), Some(StorageBuffer16BitAccess)]
        }
        Some(StorageClass::Uniform) => {
            [Some(UniformAndStorageBuffer8BitAccess), Some(UniformAndStorageBuffer16BitAccess)]
        }
        Some(StorageClass::PushConstant) => [Some(StoragePushConstant8), Some(StoragePushConstant16)],
        Some(StorageClass::Input | StorageClass::Output) => [None, Some(StorageInputOutput16)],
        Some(StorageClass::Workgroup) if decorated(Decoration::Block) => [
            Some(WorkgroupMemoryExplicitLayout8BitAccessKHR),
            Some(WorkgroupMemoryExplicitLayout16BitAccessKHR),
        ],
        _ => [None; 2],
    }
}
