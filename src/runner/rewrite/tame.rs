//! Takes out of a module what would make two right runs differ, and sets its constants.

use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, Op, StorageClass};

use crate::spirv::{Index, Instruction, Module, encode};

/// Variables of these classes that have no first value start as zeroes. For work group memory the device
/// needs `shaderZeroInitializeWorkgroupMemory`. With function variables go the values that an optimiser
/// has left undefined in their place.
pub fn zeroed(module: &Module, classes: &[StorageClass]) -> Module {
    let index = Index::new(module);
    let plain = |ty: &&Instruction| {
        use Op::*;
        matches!(
            index.without_arrays(ty).op(),
            Some(TypeBool | TypeInt | TypeFloat | TypeVector | TypeMatrix | TypeStruct)
        )
    };
    let (mut in_function, mut for_functions) = (false, Vec::new());
    let mut zeroed = module.rewritten(|at, bound| {
        in_function |= at.is(Op::Function);
        let (ty, op, operands) = match at.op()? {
            Op::Variable if classes.iter().any(|&class| at.words_from(2) == [class as u32]) => {
                (index.pointee(at.word(1))?.1, Op::Variable, at.operands)
            }
            Op::Undef if classes.contains(&StorageClass::Function) => {
                (index.definition(at.word(0))?, Op::CopyObject, at.operands)
            }
            _ => return None,
        };
        let ty = Some(ty).filter(plain)?.word(0);
        if op == Op::CopyObject && !in_function {
            return Some(encode(Op::ConstantNull, operands));
        }
        let (null, user) =
            (encode(Op::ConstantNull, &[ty, *bound]), encode(op, &[operands, &[*bound]].concat()));
        *bound += 1;
        if !in_function {
            return Some([null, user].concat());
        }
        for_functions.extend(null);
        Some(user)
    });
    zeroed.insert(&for_functions, |at| at.is(Op::Function));
    zeroed
}

/// Each work group has one invocation. `gl_WorkGroupSize` keeps its value, since it sizes arrays.
pub fn with_one_invocation(module: &Module) -> Module {
    const SIZES: [u32; 2] = [ExecutionMode::LocalSize as u32, ExecutionMode::LocalSizeId as u32];
    let is_size = |at: &Instruction| {
        (at.is(Op::ExecutionMode) || at.is(Op::ExecutionModeId)) && SIZES.contains(&at.word(1))
    };
    let is_built_in = |at: &Instruction| {
        at.is(Op::Decorate) && at.words_from(1) == [Decoration::BuiltIn as u32, BuiltIn::WorkgroupSize as u32]
    };
    let mut single = module.rewritten(|at, _| (is_size(at) || is_built_in(at)).then(Vec::new));
    let mut functions: Vec<u32> =
        module.instructions().filter(|at| at.is(Op::EntryPoint)).map(|at| at.word(1)).collect();
    functions.dedup();
    let last = module.instructions().filter(|at| at.is(Op::EntryPoint)).last().map_or(0, |at| at.offset);
    for function in functions {
        single.insert(&encode(Op::ExecutionMode, &[function, SIZES[0], 1, 1, 1]), |at| at.offset > last);
    }
    single
}

/// The defaults of specialisation constants become `constants`, so that reflection sees what a driver will.
pub fn specialised(module: &Module, constants: &[(u32, Vec<u8>)]) -> Module {
    let index = Index::new(module);
    module.rewritten(|at, _| {
        let op = at
            .op()
            .filter(|op| matches!(op, Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse))?;
        let id = index.decoration(at.word(1), None, Decoration::SpecId)?;
        let mut bytes = constants.iter().find(|(given, _)| *given == id)?.1.clone();
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        let value: Vec<u32> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        Some(match op {
            Op::SpecConstant => encode(op, &[&at.operands[..2], &value].concat()),
            _ if value == [0] => encode(Op::SpecConstantFalse, at.operands),
            _ => encode(Op::SpecConstantTrue, at.operands),
        })
    })
}
